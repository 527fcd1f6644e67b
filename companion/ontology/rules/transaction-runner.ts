/** The transaction methods of `Ontology` that rule loading and tracing use. */
export interface TransactionRunner {
  runTransaction<T>(callback: () => T): T;
  dryRun(callback: () => unknown): void;
}
