import type { RuleSourceFile } from '../../engine/model/definitions';
import agents from './agents.scm';
import assertions from './assertions.scm';
import automation from './automation.scm';
import core from './core.scm';
import maintenance from './maintenance.scm';
import proposals from './proposals.scm';
import runs from './runs.scm';
import work from './work.scm';

/** Actions that are triggered by the same event run in the order of this list. */
export const BUNDLED_SOURCES: readonly RuleSourceFile[] = Object.entries({
  core,
  work,
  agents,
  runs,
  proposals,
  automation,
  assertions,
  maintenance,
}).map(([name, text]) => ({
  file: `${name}.scm`,
  text,
  origin: 'bundled',
}));
