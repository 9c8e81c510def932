// What follows when an entity gets aliases, or is exposed to a voice assistant.
import { doorsAmong, sensitiveIn } from '../../check/sensitive.ts';
import { domainOf, listed, someOf } from '../../model/config.ts';
import { membersOf, nameOf } from '../../model/entities.ts';
import { ASSISTANTS, exposureIn } from '../../model/exposure.ts';
import { entitiesReached, indexOf } from '../../model/home-index.ts';
import { type Reference, referencesOf } from '../../model/references.ts';
import type { StoredStep } from '../../model/stored.ts';
import type { Sources } from '../drafts.ts';
import type { Step } from '../steps.ts';

interface Doer {
  kind: string;
  entity_id: string | undefined;
  config: unknown;
  references: Reference[];
}

const CHECKS = new Set<Reference['role']>(['trigger', 'condition', 'template']);
const RUNNING = new Set(['script', 'automation']);
/** What is only read cannot be worked by voice. */
const READ_ONLY = new Set(['sensor', 'binary_sensor', 'weather', 'camera', 'person', 'device_tracker', 'calendar']);
const UNTOLD = /template chooses|cannot be told/;
const ON_DOORS = /^(?:Operates|Moves a door)/;

/** An item that the batch edits counts as what it will be. */
async function indexAfter(batch: Step[], sources: Sources): Promise<Doer[]> {
  const { index } = await indexOf(sources, sources.snapshot);
  const edits = batch.flatMap((step) =>
    step.store === 'yaml' && step.edit.afterConfig ? { ...step.edit, config: step.edit.afterConfig } : [],
  );
  const named = await referencesOf(sources.home, edits);
  const keyOf = ({ kind, ref }: { kind: string; ref: string }) => `${kind} ${ref}`;
  const byKey = new Map<string, Doer>(index.map((each) => [keyOf(each), { ...each, config: each.item?.config }]));
  for (const [at, edit] of edits.entries()) {
    const { entity_id } = byKey.get(keyOf(edit)) ?? {};
    byKey.set(keyOf(edit), { kind: edit.kind, entity_id, config: edit.config, references: named[at] ?? [] });
  }
  return [...byKey.values()];
}

async function surveyOf(batch: Step[], sources: Sources) {
  const { snapshot, home } = sources;
  const [index, facts] = await Promise.all([indexAfter(batch, sources), home.operation('registry_facts', {})]);
  const triggers = index.flatMap((each) =>
    each.references.flatMap(({ kind, id, role }) => (kind === 'entity' && role === 'trigger' ? { id, each } : [])),
  );
  const exposed = new Set([...facts.exposed_to_assist, ...facts.exposed_to_alexa, ...facts.exposed_to_google]);
  const spoken = [...exposed].flatMap((id) =>
    [nameOf(id, snapshot), ...(snapshot.entities.get(id)?.aliases ?? [])].map((name) => ({ id, name })),
  );
  return {
    exposed,
    reached: entitiesReached(snapshot),
    byEntity: Map.groupBy(index, ({ entity_id }) => entity_id),
    byTrigger: Map.groupBy(triggers, ({ id }) => id),
    bySpokenName: Map.groupBy(spoken, ({ name }) => name.toLowerCase()),
  };
}
type Survey = Awaited<ReturnType<typeof surveyOf>>;

/** One survey serves a whole batch. */
const surveys = new WeakMap<Step[], Promise<Survey>>();

/** The locks, doors and alarms that working an entity can work, through groups, scenes, scripts and helpers. */
function stakesOf(entityId: string, { reached, byEntity, byTrigger }: Survey, { snapshot }: Sources) {
  const [worked, run] = [new Set([entityId]), new Set<Doer>()];
  const told = new Set<string>();
  for (const id of worked) {
    if (READ_ONLY.has(domainOf(id))) continue;
    for (const member of membersOf(id, snapshot)) worked.add(member);
    if (RUNNING.has(domainOf(id)) && !byEntity.has(id)) told.add(`Runs ${id}, whose effect cannot be told from here.`);
    // A helper is there to set something off. That a lamp may do so too is no news.
    const woken = domainOf(id).startsWith('input_') ? (byTrigger.get(id) ?? []).map(({ each }) => each) : [];
    for (const user of [...(byEntity.get(id) ?? []), ...woken].filter((each) => !run.has(each))) {
      run.add(user);
      const deeds = user.references.filter(({ role, enabled }) => enabled && !CHECKS.has(role));
      const actions = deeds.filter(({ kind }) => kind === 'action').map(({ id }) => id);
      const domains = new Set(actions.map(domainOf));
      const named = reached(deeds.filter(({ kind }) => kind === 'entity' || kind === 'action'));
      // An action on an area reaches only its own kind there.
      const isWorked = (each: string) => named.has(each) || domains.has(domainOf(each)) || domains.has('homeassistant');
      for (const each of reached(deeds)) if (isWorked(each) || user.kind === 'helper') worked.add(each);
      for (const sentence of sensitiveIn(user.config, snapshot)) {
        if (UNTOLD.test(sentence) || ON_DOORS.test(sentence)) told.add(sentence);
      }
    }
  }
  const doors = doorsAmong(worked, snapshot);
  return { doors, told: [...told].filter((sentence) => UNTOLD.test(sentence) || doors.length === 0) };
}

export async function notesOnVoice({ target, before, after }: StoredStep, sources: Sources, batch: Step[]) {
  const { snapshot } = sources;
  const pending = surveys.get(batch) ?? surveyOf(batch, sources);
  surveys.set(batch, pending);
  const survey = await pending;
  const entityId = String(before?.entity_id ?? target.entity_id);
  const { gained, lost } = exposureIn(after ?? {});
  const fresh = listed(after?.aliases).filter((alias) => alias && !listed(before?.aliases).includes(alias));
  const isExposed = gained.length > 0 || (survey.exposed.has(entityId) && lost.length < Object.keys(ASSISTANTS).length);
  const [warnings, sensitive] = [[], []] as [string[], string[]];

  if (gained.length > 0 || (isExposed && fresh.length > 0)) {
    const { doors, told } = stakesOf(entityId, survey, sources);
    const who = gained.length > 0 ? `can speak to ${gained.join(' or ')}` : 'says its new name';
    if (doors.length > 0) sensitive.push(`Anybody who ${who} can work a lock, door or alarm: ${someOf(doors)}.`);
    sensitive.push(...told);
  }
  const isOurs = ({ platform, entity_id }: { platform: string; entity_id: string }) =>
    platform === 'codex_bridge' && domainOf(entity_id) === 'conversation';
  if (gained.includes('Assist') && snapshot.entities.values().some(isOurs)) {
    const widened = "Codex's own Assist agent can then use it without asking, if that agent may control the home.";
    (sensitive.length > 0 ? sensitive : warnings).push(widened);
  }
  if (gained.some((name) => name !== 'Assist') && !snapshot.config.components.includes('cloud')) {
    warnings.push('Exposure to Alexa or Google has no effect without Home Assistant Cloud.');
  }
  if (fresh.length > 0 && !isExposed)
    warnings.push('It is exposed to no voice assistant, so its aliases have no effect yet.');
  for (const alias of fresh) {
    const others = (survey.bySpokenName.get(String(alias).toLowerCase()) ?? []).filter(({ id }) => id !== entityId);
    if (others.length > 0) warnings.push(`“${alias}” is also what ${someOf(others.map(({ id }) => id))} is called.`);
  }
  return { warnings, sensitive };
}
