/** Runs in the page. Syncs the mock's in-memory vault with a real directory, through `window.accessDisk`. */
export function connectVaultToDisk({ vault, metadataCache }) {
  // The plugin reads no link graph, and the mock takes quadratic time to build one.
  metadataCache.updateLinks = () => {};

  /** Updates one file from its disk snapshot. A null `text` means that it was deleted. */
  function receiveFile({ path, text, mtime }) {
    const file = vault.getFileByPath(path);
    if (text === null) return file && vault.delete(file);
    if (file && file.stat.mtime === mtime && vault.readSync__(file) === text) return;
    const folder = path.slice(0, Math.max(0, path.lastIndexOf('/')));
    if (folder && !vault.getFolderByPath(folder)) vault.createFolderSync__(folder);
    const target = file ?? vault.createSync__(path, '');
    vault.adapter.writeSync__(path, text);
    Object.assign(target.stat, { mtime, size: text.length });
    vault.trigger('modify', target);
  }

  vault.process = async ({ path }, transformText) => {
    const text = transformText(await window.accessDisk('read', path));
    await window.accessDisk('write', path, text);
    return text;
  };
  vault.create = async (path, text) => {
    await window.accessDisk('create', path, text);
    return vault.getFileByPath(path);
  };
  return receiveFile;
}
