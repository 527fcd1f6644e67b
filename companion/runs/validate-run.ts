import { ErrandError } from '../../shared/error';
import { ReadFilter } from '../access/read-filter';
import { findPrivateRun } from '../agents/private-history';
import { isUnconfined } from '../agents/provider-configs';
import type { RunContext } from '../agents/run-context';
import type { Ontology, TypedNode } from '../ontology/ontology';
import type { NoteIndex } from '../vault/note-index';

/** Throws if the run that `runContext` describes must not start. */
export function validateRun(index: NoteIndex, runContext: RunContext, work: TypedNode<'WorkItem'>): void {
  checkSubject(index, runContext, work);
  checkPrivateHistory(index.ontology, runContext, work);
  checkUnconfinedAllowed(runContext);
}

function checkSubject(
  index: NoteIndex,
  { subject, subjects, access, agent }: RunContext,
  work: TypedNode<'WorkItem'>,
): void {
  // Fail if every subject was filtered out, because an empty subject list means the whole vault.
  if (subject === null && subjects.length === 0 && work.get('subjects') !== null)
    throw new ErrandError('no_subject', 'None of the subject notes of this task is readable any longer.');
  if (subject === null || !index.ontology.get(work.get('subject'))?.is('Note')) return;
  const note = index.updatePath(subject);
  if (!note)
    throw new ErrandError(
      'no_subject',
      `The subject ${subject} no longer exists in the vault.`,
      'Select another subject, then retry.',
    );
  if (!new ReadFilter(index.ontology, index, access).canReadFile(note))
    throw new ErrandError(
      'private_subject',
      `Agent "${agent.get('name')}" may not read the subject ${subject}, which is private.`,
      'See errand private list.',
    );
}

function checkPrivateHistory(
  ontology: Ontology,
  { hasPrivateAccess, config, agent }: RunContext,
  work: TypedNode<'WorkItem'>,
): void {
  const privateRun =
    hasPrivateAccess || config.private.length === 0 ? undefined : findPrivateRun(ontology, config, work);
  if (privateRun)
    throw new ErrandError(
      'private_history',
      `Agent "${agent.get('name')}" may not read private notes, but this task includes text from a run of provider "${privateRun.get('provider')}", which could.`,
      'Use an agent without web access whose provider has --allow-private, or start a new task.',
    );
}

function checkUnconfinedAllowed({ provider, agent }: RunContext): void {
  if (isUnconfined(provider) && !provider.allow_unconfined)
    throw new ErrandError(
      'unconfined',
      `Errand cannot disable the file and shell tools of provider "${agent.get('provider')}".`,
      'To run it anyway, add the provider again with --allow-unconfined.',
    );
}
