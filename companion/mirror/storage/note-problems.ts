import { EventEmitter } from 'node:events';

/** Records the problem of each note that Errand cannot process, by path. `Home.md` lists them. */
export class NoteProblemRegistry extends EventEmitter<{ changed: [] }> {
  private readonly problems = new Map<string, string>();

  getEntries(): [path: string, problem: string][] {
    return [...this.problems];
  }

  get(path: string): string | null {
    return this.problems.get(path) ?? null;
  }

  set(path: string, problem: string | null): void {
    if (this.get(path) === problem) return;
    if (problem === null) this.problems.delete(path);
    else this.problems.set(path, problem);
    this.emit('changed');
  }
}
