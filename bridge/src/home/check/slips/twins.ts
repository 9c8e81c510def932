// An item that repeats another.

import type { HomeSnapshot } from '../../../link/home.ts';
import { type Config, isConfig, listed } from '../../model/config.ts';
import type { SourceItem } from '../../model/home-files.ts';
import { entitiesOf } from '../../model/item-entities.ts';
import type { Item } from '../../model/items.ts';
import { quoted, type Slip } from './slip.ts';

export type Peer = Pick<SourceItem, 'kind' | 'ref' | 'config'> & { isOff?: boolean };

const SYNONYMS: Record<string, string> = { platform: 'trigger', service: 'action', data_template: 'data' };
const PROSE = new Set(['alias', 'description', 'note', 'metadata']);

const DURATIONS = new Set(['for', 'delay', 'timeout']);
const SECONDS: Record<string, number> = { days: 86_400, hours: 3600, minutes: 60, seconds: 1, milliseconds: 0.001 };

/** A duration in any of its spellings. One that is worked out stays as it is. */
function inSeconds(value: unknown): unknown {
  const [, hours, minutes, seconds = 0] = /^(\d+):(\d+)(?::([\d.]+))?$/.exec(String(value)) ?? [];
  const parts = isConfig(value) ? value : hours ? { hours, minutes, seconds } : { seconds: value };
  const total = Object.entries(parts).reduce((sum, [unit, count]) => sum + Number(count) * Number(SECONDS[unit]), 0);
  return Number.isNaN(total) ? value : total;
}

/** The same for the old and the new syntax, any order of keys, and one value or a list of one. */
function plain(value: unknown, isPayload = false): unknown {
  if (Array.isArray(value)) {
    const parts = value.map((each) => plain(each, isPayload));
    return parts.length > 1 ? parts : parts[0];
  }
  if (!isConfig(value)) return value ?? undefined;
  const isCall = !isPayload && ('action' in value || 'service' in value) && 'entity_id' in value;
  const whole = isCall ? { ...value, entity_id: undefined, target: { entity_id: value.entity_id } } : value;
  const entries = Object.entries(whole)
    .filter(([key]) => isPayload || !PROSE.has(key))
    .map(([key, inner]) => {
      const name = !isPayload && Object.hasOwn(SYNONYMS, key) ? String(SYNONYMS[key]) : key;
      if (!isPayload && DURATIONS.has(key)) return [name, plain(inSeconds(inner))] as const;
      return [name, plain(inner, isPayload || /^(?:data|event_data|variables|input)$/.test(name))] as const;
    })
    .filter(([, inner]) => inner !== undefined)
    .sort(([one], [other]) => (one < other ? -1 : 1));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

const known = new WeakMap<Config, string>();

/** Empty for an item that does nothing, or of which a part is kept from Codex. */
function behaviourOf({ kind, config }: Peer): string {
  let behaviour = known.get(config);
  if (behaviour === undefined) {
    const { use_blueprint, variables, trigger_variables } = config;
    const when = config.triggers ?? config.trigger;
    const only = config.conditions ?? config.condition;
    const does = config.actions ?? config.action ?? config.sequence ?? config.entities;
    const isIdle =
      !use_blueprint && (plain(does) === undefined || (kind === 'automation' && listed(when).length === 0));
    behaviour = JSON.stringify(plain({ when, only, does, use_blueprint, variables, trigger_variables })) ?? '';
    if (isIdle || kind === 'template' || /\[(?:redacted|hidden)\]/.test(behaviour)) behaviour = '';
    known.set(config, behaviour);
  }
  return behaviour;
}

export const peerOf = ({ kind, ref, config, entity_id }: Item, { states }: HomeSnapshot): Peer => {
  return { kind, ref, config, isOff: kind === 'automation' && states.get(entity_id ?? '')?.state === 'off' };
};

/** Finds twins among items in one pass. */
export class Twins {
  readonly #byMark = new Map<string, Peer[]>();

  /** Entities of different platforms may share a name and an id. */
  #marksOf(peer: Peer) {
    const { kind, config } = peer;
    const parts =
      kind === 'template'
        ? Object.keys(config).map((key) => [key, { unique_id: config.unique_id, [key]: config[key] }] as const)
        : [[kind, config] as const];
    const made = parts.flatMap(([domain, part]) => entitiesOf(peer, part).map((entity) => ({ domain, ...entity })));
    const behaviour = behaviourOf(peer);
    return {
      ids: made.flatMap(({ domain, id }) => (id === null ? [] : `id ${domain} ${id}`)),
      names: made.map(({ domain, name }) => `name ${domain} ${name.trim().toLowerCase()}`),
      behaviours: behaviour ? [`does ${kind} ${behaviour}`] : [],
    };
  }

  add(peer: Peer): void {
    for (const mark of Object.values(this.#marksOf(peer)).flat()) {
      if (!this.#byMark.get(mark)?.push(peer)) this.#byMark.set(mark, [peer]);
    }
  }

  /** Against the items that were added so far, less those that do not count. */
  slipsOf(peer: Peer, counts: (other: Peer) => boolean = () => true): Slip[] {
    const { ids, names, behaviours } = this.#marksOf(peer);
    const first = (marks: string[]) => marks.map((mark) => this.#byMark.get(mark)?.find(counts)).find(Boolean);
    const called = (twin: Peer) => `The ${twin.kind} ${quoted(entitiesOf(twin, twin.config)[0]?.name ?? twin.ref)}`;
    const [sameId, sameName, same] = [ids, names, behaviours].map(first);
    if (sameId) {
      const text = `${called(sameId)} has the same id, so only one of the two is loaded.`;
      return [{ grade: 'certain', text, about: [], isMissing: true }];
    }
    if (same) {
      const isCopy = sameName && behaviourOf(sameName) === behaviourOf(peer) && !sameName.isOff;
      const text = `${called(isCopy ? sameName : same)} does the same already${same.isOff ? ', but is off' : ''}. Edit that one.`;
      // Two names for one script or scene are common, whereas two automations both run.
      const grade = isCopy
        ? 'certain'
        : peer.kind === 'automation' && !same.isOff && !peer.isOff
          ? 'doubtful'
          : 'passing';
      return [{ grade, text, about: [] }];
    }
    return sameName ? [{ grade: 'passing', text: `${called(sameName)} has the same name.`, about: [] }] : [];
  }
}
