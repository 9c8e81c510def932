import { Refusal } from '../../contract/refusal.ts';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { descriptionOf } from '../model/actions.ts';
import type { Config } from '../model/config.ts';
import { activeReferencesOf } from '../model/items.ts';

/**
 * Which of these, all absent from the snapshot, are really gone. One may only be hidden from Codex, and the id of a
 * device that has been split still works.
 */
async function goneAmong(home: Home, key: 'entity_id' | 'device_id', ids: string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  try {
    const { missing_devices } = await home.command({ type: 'extract_from_target', target: { [key]: ids } });
    return key === 'device_id' ? missing_devices : ids;
  } catch (error) {
    if (!(error instanceof Refusal) || !['hidden_entity', 'invalid_format'].includes(error.code)) throw error;
    if (ids.length === 1) return error.code === 'hidden_entity' ? [] : ids;
    const half = ids.length >> 1;
    return [...(await goneAmong(home, key, ids.slice(0, half))), ...(await goneAmong(home, key, ids.slice(half)))];
  }
}

/** Scenes that `scene.create` makes exist only once it has run. */
const scenesMadeBy = (configs: Config[]) =>
  [...JSON.stringify(configs).matchAll(/"scene_id":"(\w+)"/g)].map(([, id]) => `scene.${id}`);

/** For each piece of configuration, what it names that the home does not have, such as "entity light.old". */
export async function missingIn(home: Home, snapshot: HomeSnapshot, configs: Config[]): Promise<string[][]> {
  const actions = await home.command({ type: 'get_services' });
  const references = configs.map(activeReferencesOf);
  const absent = new Set(references.flatMap(({ entities }) => entities).filter((id) => !snapshot.states.has(id)));
  if (absent.size > 0) for (const id of scenesMadeBy(configs)) absent.delete(id);
  const unlisted = new Set(references.flatMap(({ devices }) => devices).filter((id) => !snapshot.devices.has(id)));
  const gone = new Set([
    ...(await goneAmong(home, 'entity_id', [...absent])),
    ...(await goneAmong(home, 'device_id', [...unlisted])),
  ]);

  return references.map((named) => [
    ...named.entities
      .filter((id) => gone.has(id))
      .map((id) => `${snapshot.entities.get(id)?.disabled_by ? 'disabled entity' : 'entity'} ${id}`),
    ...named.actions.filter((id) => !descriptionOf(actions, id)).map((id) => `action ${id}`),
    ...named.devices.filter((id) => gone.has(id)).map((id) => `device ${id}`),
  ]);
}
