import type { ErrorInfo } from '../ontology/errors';
import type { GraphEvent } from '../ontology/ontology';

/** The `--json` output format of every command. */
export interface JsonEnvelope<Data = unknown> {
  ok: boolean;
  data: Data | null;
  error: ErrorInfo | null;
  /** The events that the command emitted. */
  events: readonly GraphEvent[];
  /** The event log cursor after the command. `errand events --since` resumes from it. */
  cursor: number;
}
