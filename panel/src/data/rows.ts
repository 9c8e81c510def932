import type { Item } from './contract.ts';

const STEPS = new Set<Item['kind']>(['reasoning', 'command', 'file_change', 'tool', 'search']);
const SHORTEST_FOLD = 4;

/** One item, or the line that stands for a run of steps. An open run's items follow it as rows of their own. */
export type Row =
  { key: string; item: Item; next: Item | undefined; inRun?: boolean } | { key: string; run: Item[]; open: boolean };

/** Folds each run of steps that Codex has moved on from, unless one of them is in `opened`. */
export function rowsOf(all: readonly Item[], opened: ReadonlySet<string>, working: boolean): Row[] {
  const items = all.filter(({ kind, text, queued }) => !queued && (kind !== 'reasoning' || text));
  const rows: Row[] = [];
  let run: Item[] = [];
  for (const [index, item] of items.entries()) {
    const next = items[index + 1];
    rows.push({ key: item.id, item, next });
    if (!STEPS.has(item.kind)) continue;
    run.push(item);
    if (next && STEPS.has(next.kind) && next.turn_id === item.turn_id) continue;
    if (run.length >= SHORTEST_FOLD && (next || !working) && run.every(({ status }) => status !== 'running')) {
      const open = run.some(({ id }) => opened.has(id));
      const steps = rows.splice(-run.length).map((row) => ({ ...row, inRun: true }));
      rows.push({ key: `run-${item.id}`, run, open }, ...(open ? steps : []));
    }
    run = [];
  }
  return rows;
}
