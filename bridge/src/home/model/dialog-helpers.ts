// Helpers that are set up in a dialog, and keep their settings in a config entry.

import { Refusal } from '../../contract/refusal.ts';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import type { Config } from './config.ts';
import { readStored } from './stored.ts';

export const DIALOG_HELPERS = new Set(
  `derivative filter generic_hygrostat generic_thermostat group history_stats integration min_max mold_indicator random
   statistics switch_as_x template threshold tod trend utility_meter`.split(/\s+/),
);

/** Null for an entity that is written in YAML, or whose settings the integration does not serve. */
export async function settingsOf(home: Home, entityId: string, { entities }: HomeSnapshot): Promise<Config | null> {
  const { platform: domain, config_entry_id: id } = entities.get(entityId) ?? {};
  if (!id || !home.works('stored_read')) return null;
  return readStored(home, { store: 'helper', target: { domain, id } }).catch((error) => {
    if (error instanceof Refusal && ['unsupported_helper', 'hidden_entity'].includes(error.code)) return null;
    throw error;
  });
}

/** Each enabled helper with its settings, under one of its entities. */
export async function dialogHelpers(home: Home, snapshot: HomeSnapshot) {
  const theirs = snapshot.entities.values().filter((each) => DIALOG_HELPERS.has(each.platform) && !each.disabled_by);
  const byEntry = new Map(theirs.map(({ config_entry_id, entity_id }) => [config_entry_id, entity_id]));
  const helpers: { entity_id: string; config: Config }[] = [];
  for (const entity_id of byEntry.values()) {
    const config = await settingsOf(home, entity_id, snapshot);
    if (config) helpers.push({ entity_id, config });
  }
  return helpers;
}
