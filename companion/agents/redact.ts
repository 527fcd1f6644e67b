const SECRET_NAME_PATTERN = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;
const MIN_SECRET_LENGTH = 8;
/** Matches Anthropic, OpenAI and Google API keys, and bearer tokens in echoed request headers. */
const API_KEY_PATTERN = /\b(?:sk-[\w*-]{20,}|AIza[\w-]{30,}|(?<=Bearer )[\w.~+/=-]{20,})/g;

type Environment = Readonly<Record<string, string | undefined>>;

/** Returns the name of each secret variable in `env`, with its value and that value escaped as in JSON. */
function listSecrets(env: Environment): [name: string, spellings: string[]][] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    SECRET_NAME_PATTERN.test(name) && value.length >= MIN_SECRET_LENGTH && !value.startsWith('/')
      ? [[name, [value, JSON.stringify(value).slice(1, -1)]]]
      : [],
  );
}

/**
 * Returns a function that replaces the secret values of `env` with "[redacted]", and also `API_KEY_PATTERN`, for keys
 * that a CLI stores in its own files. Use it only for text that is displayed: changes and agent input must stay exact.
 */
export function createMessageRedactor(env: Environment): (text: string) => string {
  const secrets = [...new Set(listSecrets(env).flatMap(([, spellings]) => spellings))].sort(
    (a, b) => b.length - a.length,
  );
  return (text) =>
    secrets
      .reduce((redacted, secret) => redacted.replaceAll(secret, '[redacted]'), text)
      .replace(API_KEY_PATTERN, '[redacted]');
}

/** Returns a warning for each secret of `env` that occurs in `texts`, and one for any text in the format of an API key. */
export function listSecretWarnings(env: Environment, texts: readonly string[]): string[] {
  const text = texts.join('\n');
  const warnings = listSecrets(env)
    .filter(([, spellings]) => spellings.some((secret) => text.includes(secret)))
    .map(([name]) => `This change contains the value of ${name}, which may be a secret.`);
  return warnings.length === 0 && text.search(API_KEY_PATTERN) >= 0
    ? ['This change contains text in the format of an API key, which may be a secret.']
    : warnings;
}
