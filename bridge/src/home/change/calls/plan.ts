// Checks a proposal's calls as the control tool would, against the home as the batch will leave it.
import { stringify } from 'yaml';
import type { ChangedItem } from '../../../contract/home-changes.ts';
import type { HomeSnapshot } from '../../../link/home.ts';
import { sensitiveIn } from '../../check/sensitive.ts';
import { consentTo, refuseOwnAction } from '../../control/consent.ts';
import { messageOf } from '../../control/perform.ts';
import { type CallRequest, type ResolvedCall, resolveCall } from '../../control/targets.ts';
import { descriptionOf } from '../../model/actions.ts';
import { idsWrittenIn } from '../../model/entities.ts';
import { type Renames, renamedConfig } from '../../model/renames.ts';
import { type Sources, slip } from '../drafts.ts';
import { type Description, requireWorking } from '../kinds/kind.ts';
import type { Change } from '../manual.ts';
import { blame } from '../plan.ts';
import type { Newcomer } from '../review/newcomers.ts';
import type { Step } from '../steps.ts';
import { expectedOfFiles, foreseenActions, foreseenHome } from './foreseen.ts';
import { askedCall, type CallChange } from './input.ts';
import { type PlannedCall, reachOf } from './run.ts';
import { undoneWith } from './undone.ts';

const MAX_CALLS = 20;
const LASTING = 'An action runs once, and Undo does not take back what it does.';

interface Batch {
  steps: Step[];
  described: Description[];
  renames: Renames;
  newcomers: Newcomer[];
}

function itemOf(title: string, shown: object, sensitive: string[], warnings: string[]): ChangedItem {
  const lines = stringify(shown, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd().split('\n');
  const diff = [`@@ -0,0 +1,${lines.length} @@`, ...lines.map((line) => `+${line}`)].join('\n');
  return { kind: 'call', title, file: null, line: null, diff, sensitive, warnings, replay: null };
}

function refuseAbsent(ids: string[], { described, newcomers }: Batch): void {
  for (const id of ids) {
    const newcomer = newcomers.find(({ entityId }) => entityId === id);
    if (newcomer && described[newcomer.place]?.restart) {
      throw slip(`${id} comes only with a restart. Leave this call out, and make it afterwards.`);
    }
    if (!newcomer && described.some(({ entityId, after }) => entityId === id && after === null)) {
      throw slip(`This proposal deletes ${id}, and calls run after it. Leave one of them out.`);
    }
  }
}

function doubtsOf(ids: string[], { described, newcomers }: Batch, now: HomeSnapshot): string[] {
  return newcomers.flatMap(({ entityId, place, isGuessed }) => {
    const { file } = described[place] ?? {};
    if (ids.includes(entityId)) {
      return isGuessed ? `${entityId} does not exist yet. This runs only if ${file} creates it.` : [];
    }
    const namesake = entityId.replace(/_\d+$/, '');
    if (!ids.includes(namesake) || !now.states.has(namesake)) return [];
    return `${namesake} is the one that exists already. The one that this proposal creates will be ${entityId}.`;
  });
}

export async function planCalls(changes: Change[], given: Batch, sources: Sources) {
  const asked = changes.flatMap(({ asked, input }, index) => (asked === askedCall ? { index, input } : []));
  if (asked.length === 0) return [];
  if (asked.length > MAX_CALLS)
    throw slip(`A proposal takes ${MAX_CALLS} calls at most. Give one call all its targets.`);
  requireWorking(sources, 'call_check', 'call_service', 'get_services', 'extract_from_target');

  const { home, snapshot: now } = sources;
  const { steps, described, renames } = given;
  const present = await home.command({ type: 'get_services' });
  const oldIds = new Map([...renames].map(([old, fresh]) => [fresh, old]));
  const isKnown = (id: string) =>
    now.states.has(id) ||
    oldIds.has(id) ||
    !!descriptionOf(present, id) ||
    given.newcomers.some(({ entityId }) => entityId === id);
  const newcomers = [...given.newcomers, ...expectedOfFiles(asked, described, isKnown)];
  const batch = { ...given, newcomers };
  const snapshot = foreseenHome(now, newcomers, steps, described);
  const actions = foreseenActions(present, newcomers);
  const isUndone = undoneWith(batch, sources);

  /** It is judged in the old entity ids, which the home knows, and shown and run in the new ones. */
  async function planCall({ action, target, data }: CallChange) {
    refuseOwnAction(action);
    const request = { action, ...renamedConfig({ target, data }, oldIds) } as CallRequest;
    const call: ResolvedCall = await resolveCall(home, request, { actions, snapshot });
    await home.operation('call_check', messageOf(call));
    const direct = [...call.entities, ...call.named, ...(call.script ? [call.script] : [])];
    refuseAbsent(direct, batch);

    const { title, reasons, detail } = consentTo(call, snapshot);
    const renamed = (ids: string[]) => ids.map((id) => renames.get(id) ?? id);
    const shown = { ...renamedConfig(JSON.parse(detail.text), renames), action };
    const planned: PlannedCall = {
      request: { action, ...renamedConfig({ target: call.target, data: call.data }, renames) },
      reach: renamed(reachOf(call, snapshot)),
      reasons,
      awaits: direct.filter((id) => !now.states.has(id)),
    };
    // A switch that is named like a door is worth a word too.
    const sensitive = reasons.length > 0 ? reasons : sensitiveIn(request, snapshot);
    const item = itemOf(title, shown, sensitive, doubtsOf(direct, batch, now));
    return {
      planned,
      item: (await isUndone(call)) ? item : { ...item, irreversible: LASTING },
      names: [...renamed(direct), ...planned.reach, ...idsWrittenIn(shown)],
    };
  }

  const calls = [];
  for (const { index, input } of asked) {
    calls.push(await planCall(input as CallChange).catch((error) => blame(index, error)));
  }
  return calls;
}
