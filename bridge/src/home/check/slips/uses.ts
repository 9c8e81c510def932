// A target that is missing or out of reach, and data that an action rejects.
import { domainOf, isConfig, isTemplate, someOf } from '../../model/config.ts';
import { bare, nearest } from './nearest.ts';
import { advice, type Prospect, quoted, type Slip, type Use, type UseFacts } from './slip.ts';
import { isMasked } from './takes.ts';

/** With `byName`, a name serves as well as an id, as it does in templates. */
export function placeSlips(kind: string, given: string, prospect: Prospect, byName = false): Slip[] {
  const places = prospect.placesOf(kind);
  const isIt = ({ id, names }: (typeof places)[number]) =>
    id === given || (byName && names.some((name) => bare(name) === bare(given)));
  if (isMasked(given) || places.some(isIt)) return [];
  // The id of a device is random, so only its name can be near.
  const ids = new Map(
    places.flatMap(({ id, names }) => (kind === 'device' ? names : [...names, id]).map((name) => [name, id])),
  );
  const hint = prospect.snapshot.states.has(given)
    ? ' That is an entity. Give it as entity_id.'
    : advice(ids.get(nearest(given, ids.keys()) ?? ''));
  const others =
    hint || kind === 'device' || places.length === 0
      ? ''
      : ` There are: ${someOf(
          places.map(({ id }) => id),
          12,
        )}.`;
  return [
    {
      grade: 'certain',
      text: `There is no ${kind} ${quoted(given)}.${hint}${others}`,
      about: [given],
      isMissing: true,
    },
  ];
}

function domainSlips({ kind, name }: Use, { entities, domains, is_strict, offered_by, lacking }: UseFacts): Slip[] {
  // A group stands for its members.
  const strangers = entities.filter((id) => domains && !domains.includes(domainOf(id)) && domainOf(id) !== 'group');
  const hintFor = (id: string) => {
    if (offered_by.includes(domainOf(id))) return advice(`${domainOf(id)}${name.slice(name.indexOf('.'))}`);
    return ` Use ${kind === 'action' ? 'an' : 'a'} ${kind} for a ${domainOf(id)}.`;
  };
  return [
    ...strangers.map((id): Slip => {
      const text = `${name} ${is_strict ? 'does not work' : 'is not meant to work'} on ${id}.${hintFor(id)}`;
      return { grade: is_strict ? 'certain' : 'doubtful', text, about: [id] };
    }),
    // What a player can do depends on what it is doing.
    ...lacking
      .filter((id) => domainOf(id) !== 'media_player')
      .map((id): Slip => ({ grade: 'passing', text: `${id} does not support ${name} at present.`, about: [id] })),
  ];
}

function reachSlips({ name }: Use, facts: UseFacts, prospect: Prospect): Slip[] {
  const { places, entities, domains, reaches_nothing } = facts;
  const missing = places.filter(({ is_missing }) => is_missing);
  if (missing.length > 0) return missing.flatMap(({ kind, id }) => placeSlips(kind, id, prospect));
  const groups = entities.filter((id) => domainOf(id) === 'group' && prospect.stateOf(id)?.attributes.entity_id);
  if (!reaches_nothing || groups.length < entities.length || (domains?.includes('group') && groups.length > 0))
    return [];
  const holders = [...places, ...groups.map((id) => ({ kind: 'group', id }))];
  const isDevice = holders.every(({ kind }) => kind === 'device');
  if (prospect.isRearranged && !isDevice) return [];
  const named = holders.map(({ kind, id }) => {
    const shown = kind === 'device' ? prospect.placesOf(kind).find((each) => each.id === id)?.names[0] : id;
    return `the ${kind} ${quoted(shown ?? id)}`;
  });
  // An action with no description of its target may want the device itself, and an area may be filled later.
  if (!domains && isDevice) return [];
  const text = `${name || 'The action'} reaches nothing in ${someOf(named)}.`;
  return [{ grade: isDevice && facts.is_strict ? 'certain' : 'doubtful', text, about: holders.map(({ id }) => id) }];
}

/** Whether any of it is worked out, or kept from Codex. */
function isUnknown(value: unknown): boolean {
  if (typeof value === 'string') return isTemplate(value) || isMasked(value) || /^[\da-f]{32}$/.test(value);
  return typeof value === 'object' && value !== null && Object.entries(value).flat().some(isUnknown);
}

function dataSlips({ name, target, data }: Use, { errors, fields }: UseFacts): Slip[] {
  return errors.flatMap(({ path, is_extra, message }): Slip[] => {
    let value: unknown = { ...data, ...target };
    for (const key of path) {
      if (isConfig(value) && Object.keys(value).some(isTemplate)) return [];
      if (typeof value === 'object' && value !== null) value = Reflect.get(value, key);
    }
    const field = path.join('.');
    if (is_extra && !isMasked(field)) {
      const choices = path.length === 1 ? fields.map(String) : [];
      const text = `${name} takes no ${quoted(field)}.${advice(nearest(field, choices), choices)}`;
      return [{ grade: 'certain', text, about: [field] }];
    }
    // Which fields are given is known even when their values are not.
    if (isUnknown(value) && !(path.length === 0 && /at (?:least|most) one/.test(message))) return [];
    const what =
      path.length === 0 ? 'its data' : value === undefined ? field : `${field} ${quoted(value).slice(0, 80)}`;
    return [
      { grade: 'certain', text: `${name} rejects ${what}: ${message.replace(/\.$/, '')}.`, about: [value].flat() },
    ];
  });
}

function responseSlips({ name }: Use, { response }: UseFacts, wantsResponse: boolean): Slip[] {
  if (response !== (wantsResponse ? 'none' : 'only')) return [];
  const text = wantsResponse ? 'gives no response. Leave response_variable out' : 'needs a response_variable';
  return [{ grade: 'certain', text: `${name} ${text}.`, about: [name] }];
}

export const useSlips = (use: Use, facts: UseFacts, wantsResponse: boolean, prospect: Prospect): Slip[] => [
  ...reachSlips(use, facts, prospect),
  ...domainSlips(use, facts),
  ...dataSlips(use, facts),
  ...responseSlips(use, facts, wantsResponse),
];
