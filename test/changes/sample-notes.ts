export const NOTES = { 'A.md': '---\nid: 007\ntags: [a]\n---\nOne two three.\n', 'B.md': 'Bee.\n' };
export const EDIT = { op: 'edit_note', path: 'A.md', old: 'two', new: 'deux' };
export const APPEND = { op: 'append_note', path: 'B.md', text: 'More.\n' };
export const createPropertyCommand = (key, value) => ({ op: 'set_property', path: 'A.md', key, value });
