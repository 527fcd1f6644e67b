import { addWorkOperation } from './add-work';
import { assertOperation } from './assert';
import { moveNoteOperation } from './move';
import type { Operation } from './operation';
import { setPropertyOperation } from './property';
import { renameTagOperation } from './tag';
import { appendNoteOperation, createNoteOperation, editNoteOperation } from './text';
import { trashNoteOperation } from './trash';

export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  Object.entries<Operation>({
    create_note: createNoteOperation,
    edit_note: editNoteOperation,
    append_note: appendNoteOperation,
    set_property: setPropertyOperation,
    rename_tag: renameTagOperation,
    move_note: moveNoteOperation,
    trash_note: trashNoteOperation,
    assert: assertOperation,
    add_work: addWorkOperation,
  }),
);

export function getOperation(op: string): Operation {
  const operation = OPERATIONS.get(op);
  if (!operation) throw new Error(`Stored change has unknown op "${op}".`);
  return operation;
}
