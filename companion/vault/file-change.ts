/** A file's text before and after a change. Null means that the file does not exist. */
export interface FileChange {
  readonly path: string;
  /** The source path, if the change is a move. */
  readonly from?: string | null;
  readonly before: string | null;
  readonly after: string | null;
}
