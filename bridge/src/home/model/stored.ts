// What Home Assistant stores itself: helpers, dashboards and the registries.
import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import type { Args } from '../../link/wire/requests.ts';
import type { Config } from './config.ts';

export type StoredStep = Args<'stored_read'>;
type Place = Pick<StoredStep, 'store' | 'target'> & Partial<StoredStep>;

/** What is there now. Null means that it does not exist. */
export async function readStored(home: Pick<Home, 'operation'>, place: Place): Promise<Config | null> {
  const stored = await home.operation('stored_read', { before: null, after: null, ...place });
  if (stored !== '[hidden]') return stored;
  throw new Refusal(409, 'hidden_entity', 'That includes something which is hidden from Codex.');
}
