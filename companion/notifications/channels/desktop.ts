import { execa } from 'execa';

const WINDOWS_TOAST_SCRIPT = `
  $manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
  $toast = $manager::GetTemplateContent(0)
  $toast.GetElementsByTagName('text').Item(0).InnerText = $env:ERRAND_NOTIFICATION
  $manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe').Show($toast)`;

/**
 * Passes `text` as an argument or environment variable, never as script source, to prevent injection. Has no effect on
 * a headless machine.
 */
export function sendDesktopNotification(text: string): void {
  const [program, ...args]: [string, ...string[]] =
    process.platform === 'darwin'
      ? [
          'osascript',
          '-e',
          'on run argv',
          '-e',
          'display notification (item 1 of argv) with title "Errand"',
          '-e',
          'end run',
          text,
        ]
      : process.platform === 'win32'
        ? ['powershell.exe', '-NoProfile', '-NonInteractive', '-Command', WINDOWS_TOAST_SCRIPT]
        : [
            'notify-send',
            '--app-name=Errand',
            '--',
            'Errand',
            text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('\\', '\\\\'),
          ];
  void execa(program, args, { env: { ERRAND_NOTIFICATION: text }, stdio: 'ignore', reject: false, timeout: 10_000 });
}
