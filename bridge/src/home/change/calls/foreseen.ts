// The home as a proposal's calls will find it, as far as they can tell the difference.
import type { HomeSnapshot } from '../../../link/home.ts';
import type { EntityEntry } from '../../../link/wire/snapshot.ts';
import type { Actions } from '../../model/actions.ts';
import { type Config, domainOf, idsIn, isConfig } from '../../model/config.ts';
import { ENTITY_DOMAINS, idsWrittenIn } from '../../model/entities.ts';
import { HELPER_KINDS } from '../../model/items.ts';
import type { Description } from '../kinds/kind.ts';
import { wordsOf } from '../needs.ts';
import type { Newcomer } from '../review/newcomers.ts';
import type { Step } from '../steps.ts';

type State = NonNullable<ReturnType<HomeSnapshot['states']['get']>>;

const EVERY_FEATURE = 2 ** 31 - 1;
/** A file's entity of any other domain is taken for a template, which may run anything. */
const PLAIN = new Set<string>([...HELPER_KINDS, 'automation', 'script']);

const membersIn = ({ entities }: Config) => (isConfig(entities) ? Object.keys(entities) : idsIn(entities));

function configOf(step: Step): Config | null {
  if (step.store === 'yaml') return step.edit.afterConfig;
  return step.store === 'helper' ? step.after : null;
}

/** The unknown entities that calls name, and whose name one of the batch's files spells. */
export function expectedOfFiles(calls: unknown, described: Description[], isKnown: (id: string) => boolean) {
  const files = described.flatMap(({ kind, after }, place) =>
    kind === 'file' ? { place, words: wordsOf(after) } : [],
  );
  return [...idsWrittenIn(calls)].flatMap((entityId): Newcomer[] => {
    const [domain = '', name = ''] = entityId.split('.');
    const file = files.find(({ words }) => words.includes(wordsOf(name)));
    if (!file || !ENTITY_DOMAINS.has(domain) || isKnown(entityId)) return [];
    const platform = PLAIN.has(domain) ? domain : 'template';
    return [{ entityId, domain, name, platform, uniqueId: name, config: {}, place: file.place, isGuessed: true }];
  });
}

export function foreseenHome(now: HomeSnapshot, newcomers: Newcomer[], steps: Step[], described: Description[]) {
  const [states, entities] = [new Map(now.states), new Map(now.entities)];
  for (const [place, step] of steps.entries()) {
    const [config, state] = [configOf(step), states.get(described[place]?.entityId ?? '')];
    if (!state || !config?.entities) continue;
    states.set(state.entity_id, { ...state, attributes: { ...state.attributes, entity_id: membersIn(config) } });
  }
  for (const { entityId: entity_id, platform, uniqueId, config } of newcomers) {
    const attributes = {
      friendly_name: config.alias ?? config.name,
      device_class: config.device_class,
      entity_id: membersIn(config),
      supported_features: EVERY_FEATURE,
    };
    states.set(entity_id, { entity_id, state: 'unknown', attributes } as unknown as State);
    entities.set(entity_id, { entity_id, platform, unique_id: String(uniqueId) } as EntityEntry);
  }
  return { ...now, states, entities };
}

/** Each script is an action too. */
export function foreseenActions(now: Actions, newcomers: Newcomer[]): Actions {
  const scripts = newcomers.filter(({ entityId }) => domainOf(entityId) === 'script');
  const added = Object.fromEntries(scripts.map(({ uniqueId }) => [uniqueId, { fields: {} }]));
  return { ...now, script: { ...added, ...now.script } };
}
