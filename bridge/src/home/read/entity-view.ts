import type { EntityView } from '../../contract/home-privacy.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import { readStates } from './search.ts';

/** The integration refuses every request that names a hidden entity. */
const isHidden = (home: Home, entity_id: string) =>
  home.command({ type: 'extract_from_target', target: { entity_id } }).then(
    () => false,
    (error) => {
      if (!(error instanceof Refusal) || !['hidden_entity', 'invalid_format'].includes(error.code)) throw error;
      return error.code === 'hidden_entity';
    },
  );

export async function entityView(home: Home, entity_id: string): Promise<EntityView> {
  const text = JSON.stringify(await readStates(home, [entity_id]));
  const { states, entities } = await home.snapshot();
  if (states.has(entity_id) || entities.has(entity_id)) return { entity_id, visibility: 'shown', text };
  return { entity_id, visibility: (await isHidden(home, entity_id)) ? 'hidden' : 'unknown', text };
}
