// What a batch does to dashboards, whichever kind of change brings it.
import { isDeepStrictEqual } from 'node:util';
import type { Part } from '../../check/cards/pieces.ts';
import type { Config } from '../../model/config.ts';
import { PART_LISTS, type Path, partsIn, valueAt } from '../../model/dashboard-parts.ts';
import { dashboardsOf } from '../../model/items.ts';
import type { StoredStep } from '../../model/stored.ts';
import type { Sources } from '../drafts.ts';
import { contentOf } from '../kinds/dashboard-whole.ts';
import { kindOf } from '../kinds/index.ts';
import type { Checked } from './edits.ts';

/** A dashboard, or one part of it, before and after a step. */
export interface BoardEdit {
  of: Checked;
  dashboard: string;
  title?: string | undefined;
  part: Part;
  before: Config | null;
  after: Config | null;
}

/** Each goes with the first of its own files that is changed, or else with the file that declares it. */
async function inFiles(checked: Checked[], { home }: Sources): Promise<BoardEdit[]> {
  const files = checked.flatMap((of) => {
    const file = kindOf(of.step).fileOf?.(of.step);
    return file && of.step.store === 'file' ? { of, domains: of.step.edit.domains, ...file } : [];
  });
  const first = files.find(({ domains }) => domains.includes('dashboards') || domains.includes('lovelace'));
  if (!first) return [];
  const altered = await home.operation('dashboards_in_files', {
    files: files.map(({ sealed, side }) => ({ sealed, side })),
  });
  return altered.map(({ files: own, ...sides }) => ({
    ...sides,
    of: (files.find(({ path }) => own.includes(path)) ?? first).of,
    part: 'dashboard',
  }));
}

function inStorage(checked: Checked[]): BoardEdit[] {
  return checked.flatMap((of): BoardEdit[] => {
    const { step } = of;
    if (step.store === 'whole_dashboard') {
      const { dashboard, before, after } = step;
      const title = after?.title as string | undefined;
      return [{ of, dashboard, title, part: 'dashboard', before: contentOf(before), after: contentOf(after) }];
    }
    if (step.store !== 'dashboard') return [];
    const { target, before, after } = step;
    const part = String((target.path as Path).at(-1)).slice(0, -1) as Part;
    return [{ of, dashboard: String(target.dashboard), part, before, after }];
  });
}

/** The review and the preview of one batch both ask. */
const known = new WeakMap<Checked[], BoardEdit[]>();

export async function boardEditsIn(checked: Checked[], sources: Sources): Promise<BoardEdit[]> {
  const edits = known.get(checked) ?? [...(await inFiles(checked, sources)), ...inStorage(checked)];
  known.set(checked, edits);
  return edits;
}

/** A whole dashboard without the parts and settings that it had already, wherever they stood. */
export function newIn({ before, after }: BoardEdit): Config | null {
  const had = new Set([...partsIn(before)].map(({ part }) => JSON.stringify(part)));
  const sifted = (owner: Config): Config =>
    Object.fromEntries(
      Object.entries(owner).map(([key, value]) => {
        if (!PART_LISTS.has(key) || !Array.isArray(value)) return [key, value];
        const fresh = value.filter((part) => !had.has(JSON.stringify(part)));
        return [key, fresh.map((part) => (part && typeof part === 'object' ? sifted(part) : part))];
      }),
    );
  const changed = Object.entries(after ?? {}).filter(([key, value]) => !isDeepStrictEqual(before?.[key], value));
  return after && sifted(Object.fromEntries(changed));
}

/** As the integration does it. */
function applyTo(config: Config, { target, before, after }: StoredStep): void {
  const path = target.path as Path;
  const owner = valueAt(config, path.slice(0, -1)) as Record<string, unknown[]> | undefined;
  if (!owner) return;
  const items = owner[String(path.at(-1))] ?? [];
  const wanted = typeof target.index === 'number' ? target.index : items.length;
  const [at = wanted] = [...items.keys()]
    .filter((index) => before && isDeepStrictEqual(items[index], before))
    .sort((one, other) => Math.abs(one - wanted) - Math.abs(other - wanted));
  owner[String(path.at(-1))] = items.toSpliced(at, before ? 1 : 0, ...(after ? [structuredClone(after)] : []));
}

/** Each dashboard that the edits touch, as it is and as it will be. */
export async function outcomesOf(edits: BoardEdit[], { home }: Sources) {
  const present = edits.length > 0 ? await dashboardsOf(home) : [];
  return [...Map.groupBy(edits, ({ dashboard }) => dashboard)].map(([id, its]) => {
    const { name, config = null } = present.find((each) => each.id === id) ?? {};
    const whole = its.find(({ part }) => part === 'dashboard');
    const after = whole ? whole.after : structuredClone(config);
    for (const { of } of whole ? [] : its) if (after && of.step.store === 'dashboard') applyTo(after, of.step);
    return { id, title: whole?.title ?? name ?? id, before: whole ? whole.before : config, after, edits: its };
  });
}
