// A rename follows the items that named the old id when it was proposed. One that has come since would be left behind.
import { YAML_KINDS } from '../../model/items.ts';
import { idsOf, referencesOf } from '../../model/references.ts';
import type { Reach } from './kind.ts';

/** Gives the number of items that name an entity. */
export async function userCounter({ home, files }: Reach): Promise<(entityId: string) => number> {
  const items = (await Promise.all(YAML_KINDS.map((kind) => files.list(kind)))).flat();
  const named = (await referencesOf(home, items)).flatMap((references) => idsOf(references, 'entity'));
  const byId = Map.groupBy(named, (id) => id);
  return (entityId) => byId.get(entityId)?.length ?? 0;
}
