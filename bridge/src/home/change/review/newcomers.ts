// The entities that a batch creates, under the ids that Home Assistant will give them.
import type { HomeSnapshot } from '../../../link/home.ts';
import { type Config, isTemplate } from '../../model/config.ts';
import type { ItemEdit } from '../../model/home-files.ts';
import { templatesIn } from '../../model/item-entities.ts';
import { HELPER_KINDS } from '../../model/items.ts';
import type { Sources } from '../drafts.ts';
import type { Step } from '../steps.ts';

const BINARY_HELPERS = ['threshold', 'tod', 'trend'];

interface Wanted {
  domain: string;
  /** What its id is made from. */
  name: unknown;
  platform: string;
  uniqueId: unknown;
  config: Config;
}

export interface Newcomer extends Wanted {
  entityId: string;
  /** Of the item that brings it. */
  place: number;
  /** Only its name was seen, somewhere in a file. */
  isGuessed?: boolean;
}

function wantedBy(step: Step): Wanted[] {
  if (step.store === 'helper' && !step.before && step.after) {
    const [platform, config] = [String(step.target.domain), step.after];
    const made = { platform, config, uniqueId: step.target.id };
    if (HELPER_KINDS.some((kind) => kind === platform)) return [{ ...made, domain: platform, name: step.target.id }];
    const usual = BINARY_HELPERS.includes(platform) ? 'binary_sensor' : 'sensor';
    return [{ ...made, domain: String(config.template_type ?? config.group_type ?? usual), name: config.name }];
  }
  if (step.store === 'file') return step.edit.items.flatMap(wantedByItem);
  return step.store === 'yaml' ? wantedByItem(step.edit) : [];
}

function wantedByItem(item: Pick<ItemEdit, 'kind' | 'ref' | 'beforeConfig' | 'afterConfig'>): Wanted[] {
  const { kind, ref, beforeConfig, afterConfig: config } = item;
  if (beforeConfig || !config) return [];
  if (kind === 'template') {
    return templatesIn(config).flatMap(({ domain, id, config }) => {
      const name = String(config.default_entity_id ?? '').split('.')[1] ?? config.name;
      return domain ? { domain, name, platform: kind, uniqueId: id, config } : [];
    });
  }
  const name = kind === 'automation' || kind === 'scene' ? (config.alias ?? config.name) : ref;
  return [{ domain: kind, name, platform: kind === 'scene' ? 'homeassistant' : kind, uniqueId: ref, config }];
}

/** A helper that is made from one entity joins that entity's device. */
function deviceOf(platform: string, { device_id, source, entity_id }: Config, { entities }: HomeSnapshot) {
  if (platform === 'template') return typeof device_id === 'string' ? device_id : undefined;
  return entities.get(String(source ?? entity_id))?.device_id ?? undefined;
}

/** `freed` are the ids that the same batch gives up. An entity whose name is a template cannot be foreseen. */
export async function newcomersIn(steps: Step[], freed: string[], { home, snapshot }: Sources): Promise<Newcomer[]> {
  const wanted = steps
    .flatMap((step, place) => wantedBy(step).map((each) => ({ ...each, place })))
    .filter(({ name }) => name != null && !isTemplate(name));
  if (wanted.length === 0 || !home.works('new_entity_ids')) return [];
  const entities = wanted.map(({ domain, name, platform, uniqueId, config }) => ({
    domain,
    platform,
    name: String(name),
    unique_id: String(uniqueId),
    device_id: deviceOf(platform, config, snapshot),
  }));
  const ids = await home.operation('new_entity_ids', { entities, freed });
  return wanted.map((each, at) => ({ ...each, entityId: ids[at] ?? '' }));
}
