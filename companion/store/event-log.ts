import type { Connection } from './connection';
import type { NodeId, Value } from './node';

export type EventType = 'created' | 'changed' | 'entered' | 'due' | 'removed';

export interface GraphEvent {
  readonly type: EventType;
  readonly node: NodeId;
  readonly tag: string;
  /** The name of the changed field, or of the state machine that entered a state. */
  readonly name?: string;
  /** The entered state, or the new field value. Long values and lists are omitted, and must be read from the node. */
  readonly value?: Value;
}

export interface LoggedEvent extends GraphEvent {
  readonly cursor: number;
  readonly at: number;
  readonly actor: string;
}

type PackedEvent = [EventType, NodeId, string, string?, Value?];

/** Stores one row per transaction. A cursor is a row id, so reading after it neither skips nor repeats events. */
export class EventLog {
  constructor(private readonly connection: Connection) {}

  appendEvents(actor: string, events: readonly GraphEvent[]): number {
    const packed = events.map(({ type, node, tag, name, value }): PackedEvent => {
      if (name === undefined) return [type, node, tag];
      return value === undefined ? [type, node, tag, name] : [type, node, tag, name, value];
    });
    const insert = this.connection.getStatement('INSERT INTO tx_log (at, actor, events) VALUES (?, ?, ?)');
    return Number(insert.run(Date.now(), actor, JSON.stringify(packed)).lastInsertRowid);
  }

  /** Deletes the rows older than `time`, except the last row, from which the next cursor is derived. */
  deleteEventsBefore(time: number): void {
    this.connection.getStatement('DELETE FROM tx_log WHERE at < ? AND cursor < ?').run(time, this.getCursor());
  }

  getCursor(): number {
    return this.connection.getStatement<[number | null]>('SELECT max(cursor) FROM tx_log').get()?.[0] ?? 0;
  }

  /** Returns the events of up to `maxTransactions` commits after `cursor`. */
  readEventsAfter(cursor: number, maxTransactions: number): LoggedEvent[] {
    return this.connection
      .getStatement<[number, number, string, string]>(
        'SELECT cursor, at, actor, events FROM tx_log WHERE cursor > ? ORDER BY cursor LIMIT ?',
      )
      .all(cursor, maxTransactions)
      .flatMap(([rowCursor, at, actor, events]) =>
        (JSON.parse(events) as PackedEvent[]).map(([type, node, tag, name, value]) => ({
          cursor: rowCursor,
          at,
          actor,
          type,
          node,
          tag,
          name,
          value,
        })),
      );
  }
}
