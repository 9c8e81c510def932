import { structuredPatch } from 'diff';
import { stringify } from 'yaml';
import type { ChangedItem } from '../../contract/home-changes.ts';
import { replay } from '../check/replay.ts';
import { sensitiveIn } from '../check/sensitive.ts';
import { descriptionOf } from '../model/actions.ts';
import { type Config, domainOf, someOf } from '../model/config.ts';
import { entitiesOf, makes } from '../model/item-entities.ts';
import { HELPER_KINDS } from '../model/items.ts';
import { referencesIn } from '../model/references.ts';
import { type Renames, renamedConfig } from '../model/renames.ts';
import { type Draft, type Sources, verbOf } from './drafts.ts';
import { mentionsOf, unlessRefused } from './follow-renames.ts';
import type { Planned } from './proposals.ts';
import { nameOf, type Step } from './steps.ts';

export interface Checked {
  draft: Draft;
  step: Step;
}

const slug = (name: unknown) =>
  String(name)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join('_');

function diffOf(before: string | null, after: string | null, firstLine = 1): string {
  const whole = (text: string | null) => (text ? text.replace(/\n?$/, '\n') : '');
  // An item is short, and reads best whole.
  const { hunks } = structuredPatch('', '', whole(before), whole(after), '', '', { context: 12 });
  const range = (start: number, lines: number) => `${lines && start + firstLine - 1},${lines}`;
  return hunks
    .flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ])
    .join('\n');
}

function headingOf({ draft, step }: Checked): Pick<ChangedItem, 'kind' | 'title' | 'file' | 'line' | 'diff'> {
  if (step.store === 'yaml') {
    const { file, line, before, after, beforeConfig, afterConfig } = step.edit;
    const kind = (
      HELPER_KINDS.some((each) => each === step.edit.kind) ? 'helper' : step.edit.kind
    ) as ChangedItem['kind'];
    const title = `${verbOf(beforeConfig, afterConfig)} the ${kind} “${nameOf(step.edit)}”`;
    return { kind, title, file, line, diff: diffOf(before, after, line) };
  }
  const text = (config: Config | null) => config && stringify(config, { lineWidth: 0, aliasDuplicateObjects: false });
  const kind = step.store === 'helper' || step.store === 'dashboard' ? step.store : 'entity';
  const title = 'title' in draft ? draft.title : '';
  return { kind, title, file: null, line: null, diff: diffOf(text(step.before), text(step.after)) };
}

/** The old and new content of a step that holds configuration. */
function configsOf(step: Step): [Config | null, Config | null] | undefined {
  if (step.store === 'yaml') return [step.edit.beforeConfig, step.edit.afterConfig];
  return step.store === 'helper' || step.store === 'dashboard' ? [step.before, step.after] : undefined;
}

/** The last parts of the entity ids that the batch will bring. */
function newcomersOf(steps: Step[]): Set<string | undefined> {
  const names = steps.flatMap((step): unknown[] => {
    if (step.store === 'helper') return step.before ? [] : [step.target.id, step.after?.name];
    if (step.store !== 'yaml' || !step.edit.afterConfig) return [];
    return [step.edit.ref, ...entitiesOf(step.edit, step.edit.afterConfig).map(({ name }) => name)];
  });
  return new Set(names.map(slug));
}

/** What a person should know about each step before deciding. */
export async function review(checked: Checked[], renames: Renames, sources: Sources): Promise<Planned[]> {
  const { home, files, snapshot } = sources;
  const actions = await home.command({ type: 'get_services' });
  const newcomers = newcomersOf(checked.map(({ step }) => step));
  // The home and its history still know the old ids.
  const oldIds = new Map([...renames].map(([old, fresh]) => [fresh, old]));
  const lastPart = (id: string) => id.slice(id.indexOf('.') + 1);

  function unknownsIn(config: Config): string[] {
    const used = referencesIn(config);
    const entities = used.entities.filter((id) => !snapshot.states.has(id) && !newcomers.has(lastPart(id)));
    const isAction = (id: string) =>
      descriptionOf(actions, id) || (domainOf(id) === 'script' && newcomers.has(lastPart(id)));
    return [
      ...entities.map((id) =>
        snapshot.entities.get(id)?.disabled_by ? `${id} is disabled.` : `There is no entity ${id}.`,
      ),
      ...used.actions.filter((id) => !isAction(id)).map((id) => `There is no action ${id}.`),
      ...used.devices.filter((id) => !snapshot.devices.has(id)).map((id) => `There is no device ${id}.`),
    ];
  }

  async function usersOf(entityId: string): Promise<string[]> {
    const { entries, lines } = await mentionsOf([entityId], sources);
    const places = [
      ...lines.map(({ file, line }) => `${file}, line ${line}`),
      ...entries.map(({ title }) => `“${title}”`),
    ];
    return places.length > 0 ? [`${entityId} is still named in: ${someOf(places)}.`] : [];
  }

  async function insightOf({ draft, step }: Checked): Promise<Partial<ChangedItem>> {
    const configs = configsOf(step);
    if (step.store === 'entity' && draft.entityId && step.after && 'enabled' in step.after) {
      if (!step.after.enabled) return { warnings: await usersOf(draft.entityId) };
      if (domainOf(draft.entityId) !== 'automation') return {};
      const { entityId } = draft;
      const woken = (await files.list('automation')).find((item) => makes(item, entityId, snapshot));
      return { sensitive: sensitiveIn(woken?.config, snapshot) };
    }
    if (!configs || draft.follows) return {};
    const [before, after] = [configs[0], configs[1] && renamedConfig(configs[1], oldIds)];
    const isAutomation = step.store === 'yaml' && step.edit.kind === 'automation';
    return {
      // A card acts only when somebody taps it.
      sensitive: after && step.store !== 'dashboard' ? sensitiveIn(after, snapshot) : [],
      warnings: after ? unknownsIn(after) : draft.entityId ? await usersOf(draft.entityId) : [],
      replay: isAutomation ? ((await replay(home, before, after).catch(unlessRefused)) ?? null) : null,
    };
  }

  const planned: Planned[] = [];
  for (const each of checked) {
    const item = { ...headingOf(each), sensitive: [], warnings: [], replay: null, ...(await insightOf(each)) };
    planned.push({ step: each.step, item });
  }
  return planned;
}
