import { splitNote } from '../../../shared/markdown/frontmatter';
import { getNoteTitle } from '../../../shared/paths';
import { generateKey } from '../../ontology/kernels/keys';
import type { Ontology } from '../../ontology/ontology';
import { createFile, readNote } from '../../vault/files';
import { recordMirrorWrite } from '../../vault/mirror-writes';
import { writeChange } from '../../vault/write-in-place';
import { GeneratedNoteWriter } from './generated-note-writer';

/**
 * Writes to user notes: records of user-defined types, agent notes and rule notes. Replacing such a file would lose its
 * creation time and permissions, so it is modified in place, and a Rewrite node holds its previous text during the
 * write.
 */
export class UserNoteWriter extends GeneratedNoteWriter {
  constructor(
    private readonly ontology: Ontology,
    private readonly vaultDirectory: string,
    private readonly isUserNote: (path: string) => boolean,
    onError: (path: string, error: unknown) => void,
  ) {
    super(vaultDirectory, onError);
  }

  override replaceNote(path: string, expected: string | null, text: string): boolean {
    if (!this.isUserNote(path)) return super.replaceNote(path, expected, text);
    recordMirrorWrite(this.ontology, path, expected, text);
    if (expected === null) return super.replaceNote(path, expected, text);
    const { id } = this.ontology.runDurableTransaction(() =>
      this.ontology.createNode('Rewrite', { path, before: expected }),
    );
    try {
      return writeChange(this.vaultDirectory, { path, before: expected, after: text });
    } finally {
      this.ontology.removeNode(id);
    }
  }

  /**
   * If a power failure left a note without its body, saves the previous text in `.trash`, where the user can recover
   * it.
   */
  override recoverInterruptedWrites(): void {
    super.recoverInterruptedWrites();
    for (const backup of this.ontology.queryNodes('Rewrite')) {
      const [path, before] = [backup.get('path') ?? '', backup.get('before') ?? ''];
      if (!readNote(this.vaultDirectory, path)?.includes(splitNote(before).body))
        createFile(this.vaultDirectory, `.trash/${getNoteTitle(path)} ${generateKey('r')}.md`, before, { flush: true });
      this.ontology.removeNode(backup.id);
    }
  }
}
