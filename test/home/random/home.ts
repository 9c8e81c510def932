// A random home, and random changes to it.
import { stringify } from 'yaml';
import type { Dice } from '../../faults/dice.ts';

export const CONFIGURATION = `homeassistant:
  packages: !include_dir_named packages
frontend:
house:
energy:
automation: !include automations.yaml
automation split: !include_dir_merge_list split
script: !include scripts.yaml
scene: !include scenes.yaml
template: !include templates.yaml
input_boolean: !include switches.yaml
counter:
`;

/** Something in the home, by the word that only its own text has. */
export interface Thing {
  kind: 'automation' | 'script' | 'scene' | 'template' | 'helper';
  mark: string;
  entityId: string;
  hasId: boolean;
  /** Home Assistant names these by their order, or gives them ids in its editor, so only some changes can be exact. */
  isFragile?: boolean;
}

export const automation = (alias: string, mark: string, more: object = {}) => ({
  ...more,
  alias,
  description: `${mark} v0`,
  triggers: [{ trigger: 'event', event_type: mark }],
  actions: [{ action: 'light.toggle', target: { entity_id: 'light.hall' } }],
});
export const script = (alias: string, mark: string) => ({
  alias,
  description: `${mark} v0`,
  sequence: [{ event: mark }],
});

/** Every name starts with `tag`, which keeps one home apart from what an earlier one left in the registry. */
export function randomHome(dice: Dice, tag: string) {
  const things: Thing[] = [];
  function some<T>(
    kind: Thing['kind'],
    domain: string,
    make: (mark: string, hasId: boolean) => T,
    traits: Partial<Thing> = {},
  ) {
    return Array.from({ length: 2 + dice.below(3) }, () => {
      const mark = `${tag}n${things.length}x`;
      const thing = { kind, mark, entityId: `${domain}.${mark}`, hasId: dice.below(2) === 0, ...traits };
      things.push(thing);
      return make(mark, thing.hasId);
    });
  }
  const id = (key: string, mark: string, hasId: boolean) => (hasId ? { [key]: `id_${mark}` } : {});
  const anyAutomation = (mark: string, hasId: boolean) => automation(mark, mark, id('id', mark, hasId));
  const twins = some('automation', 'automation', (mark) => automation(`${tag}twin`, mark), {
    hasId: false,
    isFragile: true,
  });
  for (const [at, twin] of things.entries()) twin.entityId = `automation.${tag}twin${at ? `_${at + 1}` : ''}`;

  const contents = {
    'split/twins.yaml': twins,
    'split/rooms.yaml': [
      ...some('automation', 'automation', anyAutomation),
      ...some('automation', 'automation', anyAutomation),
    ],
    'automations.yaml': dice.shuffled([
      ...some('automation', 'automation', anyAutomation, { hasId: true }),
      ...some('automation', 'automation', anyAutomation, { hasId: false, isFragile: true }),
    ]),
    'scripts.yaml': Object.fromEntries(some('script', 'script', (mark) => [mark, script(mark, mark)], { hasId: true })),
    'scenes.yaml': some('scene', 'scene', (mark, hasId) => ({
      ...id('id', mark, hasId),
      name: mark,
      icon: 'mdi:v0',
      entities: { 'light.hall': 'on' },
    })),
    'templates.yaml': some('template', 'sensor', (mark, hasId) => ({
      sensor: [{ name: mark, ...id('unique_id', mark, hasId), state: 'v0' }],
    })),
    'switches.yaml': Object.fromEntries(
      some('helper', 'input_boolean', (mark) => [mark, { name: mark }], { hasId: true }),
    ),
  };
  const counters = some('helper', 'counter', (mark) => mark, { hasId: true });
  const layout = { version: '1.1', indentSeq: dice.below(2) === 0, aliasDuplicateObjects: false } as const;
  const files = Object.entries(contents).map(
    ([path, content]) => [path, `# ${path}\n${stringify(content, layout)}`] as const,
  );
  return { things, files, counters };
}

/** What a model might ask about one thing. `ref` is as `home_config` gives it. */
export function randomChanges(dice: Dice, { kind, mark, entityId, hasId, isFragile }: Thing, ref: string): object[] {
  const edit = (old: string, fresh: string) => ({ kind, ref, replace: [{ old, new: fresh }] });
  const settings = [
    { kind: 'entity', entity_id: entityId, area: `Room ${mark}`, labels: [`Label ${mark}`] },
    { kind: 'entity', entity_id: entityId, new_entity_id: `${entityId}_moved`, name: 'Moved' },
  ];
  const placed = hasId && dice.below(3) === 0 ? [dice.pick(settings)] : [];
  if (kind === 'helper') {
    const helper = { kind, entity_id: entityId };
    return dice.pick([[{ ...helper, delete: true }], [{ ...helper, config: { icon: 'mdi:v1' } }, ...placed]]);
  }
  const choices: object[][] = [[edit('v0', 'v1'), ...placed]];
  const name = `${kind === 'automation' || kind === 'script' ? 'alias' : 'name'}: `;
  if (!entityId.includes('twin')) choices.push([{ kind, ref, delete: true }]);
  if (!isFragile) choices.push([edit(`${name}${mark}`, `${name}${mark} anew`)]);
  if (kind === 'template' && hasId) choices.push([edit(`id_${mark}`, `other_${mark}`)]);
  if (kind === 'automation' && (!isFragile || entityId.includes('twin')) && !hasId) {
    choices.push(...Array(2).fill([edit(name, `id: new_${mark}\n${name}`)]));
  }
  if (kind === 'scene' && !hasId) choices.push([edit(name, `id: new_${mark}\n${name}`)]);
  return dice.pick(choices);
}

export const randomNewcomer = (dice: Dice, mark: string): object =>
  dice.pick([
    { kind: 'automation', yaml: stringify(automation(mark, mark)) },
    { kind: 'script', yaml: stringify(script(mark, mark)) },
    { kind: 'helper', domain: 'counter', config: { name: mark } },
    { kind: 'helper', domain: 'template', config: { template_type: 'sensor', name: mark, state: 'v0' } },
  ]);
