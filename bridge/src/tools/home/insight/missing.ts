import { Refusal } from '../../../contract/refusal.ts';
import type { Home, HomeSnapshot } from '../../../link/home.ts';
import { type Actions, descriptionOf } from '../control/targets.ts';
import type { Config } from './config.ts';
import { activeReferencesOf } from './items.ts';

/** A template may name an entity that is hidden from Codex. It is absent from the snapshot, yet nothing is broken. */
async function hiddenAmong(home: Home, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  const error = await home
    .command({ type: 'extract_from_target', target: { entity_id: ids } })
    .catch((thrown) => thrown);
  if (!(error instanceof Refusal) || !['hidden_entity', 'invalid_format'].includes(error.code)) return [];
  if (ids.length === 1) return error.code === 'hidden_entity' ? ids : [];
  const half = ids.length >> 1;
  return [...(await hiddenAmong(home, ids.slice(0, half))), ...(await hiddenAmong(home, ids.slice(half)))];
}

/** Scenes that `scene.create` makes exist only once it has run. */
const scenesMadeBy = (configs: Config[]) =>
  [...JSON.stringify(configs).matchAll(/"scene_id":"(\w+)"/g)].map(([, id]) => `scene.${id}`);

/** For each piece of configuration, what it names that the home does not have, such as "entity light.old". */
export async function missingIn(home: Home, snapshot: HomeSnapshot, configs: Config[]): Promise<string[][]> {
  const actions = await home.command<Actions>({ type: 'get_services' });
  const references = configs.map(activeReferencesOf);
  const absent = new Set(references.flatMap(({ entities }) => entities).filter((id) => !snapshot.states.has(id)));
  if (absent.size > 0) for (const id of scenesMadeBy(configs)) absent.delete(id);
  for (const id of await hiddenAmong(home, [...absent])) absent.delete(id);

  return references.map((named) => [
    ...named.entities
      .filter((id) => absent.has(id))
      .map((id) => `${snapshot.entities.get(id)?.disabled_by ? 'disabled entity' : 'entity'} ${id}`),
    ...named.actions.filter((id) => !descriptionOf(actions, id)).map((id) => `action ${id}`),
    ...named.devices.filter((id) => !snapshot.devices.has(id)).map((id) => `device ${id}`),
  ]);
}
