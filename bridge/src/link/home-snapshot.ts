import type { SnapshotDelta } from './wire/snapshot.ts';

type Tables = SnapshotDelta['tables'];
type Table = keyof Tables;

/** The home at one moment. Nothing in it is altered later, and a map whose content is the same is the same map. */
export type HomeSnapshot = Pick<SnapshotDelta, 'config'> & {
  [Name in Table]: Map<string, Tables[Name]['changed'][string]>;
};

export function applyDelta(previous: HomeSnapshot | undefined, { whole, config, tables }: SnapshotDelta): HomeSnapshot {
  const merged = Object.entries(tables).map(([name, { changed, removed }]) => {
    const before: Map<string, unknown> | undefined = whole ? undefined : previous?.[name as Table];
    const rows = Object.entries(changed);
    if (before && rows.length + removed.length === 0) return [name, before];
    const after = new Map(before);
    for (const id of removed) after.delete(id);
    for (const [id, row] of rows) after.set(id, row);
    return [name, after];
  });
  return { config, ...Object.fromEntries(merged) };
}

/** Adds a part to those before it, unless it starts afresh. */
export function joinParts(earlier: SnapshotDelta, part: SnapshotDelta): SnapshotDelta {
  if (part.whole) return part;
  for (const [name, { changed }] of Object.entries(part.tables)) {
    Object.assign(earlier.tables[name as Table].changed, changed);
  }
  return { ...part, whole: earlier.whole, tables: earlier.tables };
}
