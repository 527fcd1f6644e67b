import type { App } from 'obsidian';
import type { NoteCache } from './note-cache';
import type { NoteWriter } from './note-writer';
import type { Settings } from './settings';

/** The dependencies that all views share. */
export interface PluginContext {
  readonly app: App;
  readonly noteCache: NoteCache;
  readonly noteWriter: NoteWriter;
  readonly settings: Settings;
  /** Unsubmitted dialog text by dialog key, so that closing a dialog accidentally does not discard it. */
  readonly drafts: Map<string, string>;
}
