// What an item gets wrong about its blueprint.
import type { Result } from '../../../link/wire/requests.ts';
import { type Config, domainOf, idsIn, isConfig, isTemplate, listed } from '../../model/config.ts';
import { nearest } from './nearest.ts';
import { advice, type Prospect, quoted, type Slip, type Written } from './slip.ts';
import { placeSlips } from './uses.ts';

type Expanded = NonNullable<Result<'blueprints_expand'>[number]>;

const LISTS = [['triggers', 'trigger'], ['conditions', 'condition'], ['actions', 'action'], ['sequence']];
const PLACES = ['area', 'floor', 'label'];

const inputsOf = ({ use_blueprint: use }: Config): Config => (isConfig(use) && isConfig(use.input) ? use.input : {});

/** An item's own key replaces the blueprint's, and is not added to it. */
function overrides({ kind, config }: Written, blueprint: Config): Slip[] {
  const keys = LISTS.filter((names) => names.some((name) => listed(blueprint[name]).length > 0)).flat();
  const lost = Object.keys(isConfig(blueprint.variables) ? blueprint.variables : {}).filter(
    (name) => isConfig(config.variables) && !(name in config.variables),
  );
  // A template entity's variables are merged.
  if (lost.length > 0 && kind !== 'template') keys.push('variables');
  return keys
    .filter((key) => key in config)
    .map((key): Slip => {
      const isEmpty = listed(config[key]).length === 0;
      const text = `${isEmpty ? 'The empty' : 'Its own'} ${quoted(key)} overrides that of the blueprint. Leave it out.`;
      return { grade: isEmpty ? 'certain' : 'doubtful', text, about: [key] };
    });
}

function domainsOf(selector: unknown): string[] {
  const filters = listed(selector).flatMap((each) => (isConfig(each) && each.filter ? listed(each.filter) : [each]));
  const domains = filters.map((each) => (isConfig(each) ? listed(each.domain).map(String) : []));
  return domains.every((some) => some.length > 0) ? domains.flat() : [];
}

/** Home Assistant does not hold an input to its selector. */
function selectorSlips(name: string, value: unknown, selector: Config, prospect: Prospect): Slip[] {
  const target = 'target' in selector && isConfig(value) ? value : {};
  const given = (kind: string) =>
    listed(kind in selector ? value : target[`${kind}_id`]).filter(
      (id) => typeof id === 'string' && id && !isTemplate(id),
    );
  const domains = domainsOf(isConfig(selector.target) ? selector.target.entity : selector.entity);
  const strangers = idsIn(given('entity')).filter(
    (id) => domains.length > 0 && id.includes('.') && ![...domains, 'group'].includes(domainOf(id)),
  );
  const { options = [], custom_value } = isConfig(selector.select) ? selector.select : {};
  const choices = custom_value ? [] : listed(options).map((each) => String(isConfig(each) ? each.value : each));
  const odd =
    choices.length > 0
      ? given('select')
          .map(String)
          .filter((each) => !choices.includes(each))
      : [];
  const doubt = (text: string, about: string): Slip => ({
    grade: 'doubtful',
    text: `The input ${quoted(name)} ${text}`,
    about: [about],
  });
  return [
    ...PLACES.flatMap((kind) => given(kind).flatMap((id) => placeSlips(kind, String(id), prospect))),
    ...strangers.map((id) => doubt(`is for a ${domains.join(' or ')}, which ${id} is not.`, id)),
    ...odd.map((each) => doubt(`has no choice ${quoted(each)}.${advice(nearest(each, choices), choices)}`, each)),
  ];
}

export function blueprintSlips(item: Written, { config: blueprint, inputs }: Expanded, prospect: Prospect): Slip[] {
  const given = inputsOf(item.config);
  const free = inputs.map(({ name }) => name).filter((name) => !(name in given));
  const ofInputs = Object.entries(given).flatMap(([name, value]): Slip[] => {
    const input = inputs.find((each) => each.name === name);
    if (input) return isConfig(input.selector) ? selectorSlips(name, value, input.selector, prospect) : [];
    // One that is like no other is usually left from an earlier version of the blueprint, and does no harm.
    const meant = nearest(name, free);
    const text = `The blueprint has no input ${quoted(name)}.${advice(meant, free)}`;
    return [{ grade: meant ? 'certain' : 'passing', text, about: [name] }];
  });
  return [...overrides(item, blueprint), ...ofInputs];
}

const leavesOf = (value: unknown): unknown[] =>
  typeof value === 'object' && value !== null ? Object.entries(value).flat().flatMap(leavesOf) : [value];

/** A blueprint is written for many homes, so only what the item puts into it can be a slip of the item's. */
export function causedBy(config: Config): (slip: Slip) => boolean {
  const given = new Set(Object.values(inputsOf(config)).flatMap(leavesOf));
  for (const empty of [null, '']) given.delete(empty);
  return ({ about }) => about.some((value) => given.has(value));
}
