import { structuredPatch } from 'diff';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import type { ChangedItem } from '../../../contract/home-changes.ts';
import type { Step } from '../steps.ts';
import { digestOf } from './digest.ts';
import { groupNotes } from './notes.ts';
import { askOf, reportOf } from './telling.ts';

type Shown = Parameters<typeof digestOf>[0][number];

const diffOf = (before: string, after: string) =>
  structuredPatch('', '', before, after)
    .hunks.flatMap(({ lines }) => ['@@', ...lines])
    .join('\n');
const itemOf = (title: string, diff: string, more: Partial<ChangedItem>) =>
  ({
    kind: 'automation',
    title,
    file: null,
    line: null,
    diff,
    sensitive: [],
    warnings: [],
    replay: null,
    ...more,
  }) as ChangedItem;

function edited(before: string, after: string, more: Partial<ChangedItem> = {}): Shown {
  const [beforeConfig, afterConfig] = [before, after].map((text) => parse(text, { version: '1.1' }));
  const step = { store: 'yaml', edit: { kind: 'automation', beforeConfig, afterConfig } } as Step;
  return { step, item: itemOf((beforeConfig ?? afterConfig).alias, diffOf(before, after), more) };
}

const registered = (before: object, after: object): Shown => ({
  step: { store: 'entity', target: {}, before, after } as Step,
  item: itemOf('An entity', diffOf(stringify(before), stringify(after)), { kind: 'entity' }),
});

const automation = (room: number) => `alias: Room ${room} # ours
variables:
  low: 1
  high: 2
trigger:
  - platform: state
    entity_id: binary_sensor.motion_${room}
    to: "on"
condition:
  - condition: state
    entity_id: input_boolean.guests
    state: "on"
action:
  - service: light.turn_on
    entity_id: light.room_${room}
    data:
      service: mains
  - service: lock.lock
    entity_id: lock.door
`;

type Rewrite = (text: string, room: number) => string;
const swap =
  (old: string, fresh: string): Rewrite =>
  (text) =>
    text.replace(old, fresh);
const both =
  (first: Rewrite, second: Rewrite): Rewrite =>
  (text, room) =>
    second(first(text, room), room);
const withId: Rewrite = (text, room) => `id: room_${room}\n${text}`;
const modern: Rewrite = (text) =>
  text
    .replace(/^(trigger|condition|action):/gm, '$1s:')
    .replaceAll('- platform:', '- trigger:')
    .replaceAll('- service:', '- action:');
const batch = (...rewrites: Rewrite[]) =>
  rewrites.map((rewrite, room) => edited(automation(room), rewrite(automation(room), room)));
const times = <T>(count: number, value: T): T[] => Array(count).fill(value);

describe('like edits', () => {
  test.each<[string, Rewrite, string[]]>([
    ['an id each', withId, ['Give each its own id']],
    ['a newer spelling', swap('- platform:', '- trigger:'), ['Write “platform:” as “trigger:”']],
    ['a target', swap('entity_id: lock.door', 'target: {entity_id: lock.door}'), ['Move entity_id under target']],
    ['a setting', swap('variables:', 'mode: restart\nvariables:'), ['Add mode: "restart"']],
    ['a value', swap('to: "on"', 'to: "off"'), ['Change trigger › state › to from "on" to "off"']],
    ['another entity', swap('lock.door', 'lock.gate'), ['Use lock.gate wherever it used lock.door']],
    ['a step', (text) => `${text}  - delay: 5\n`, ['Add {"delay":5} at the end of action']],
    ['quotes', swap('to: "on"', "to: 'on'"), ['Change only the layout']],
  ])('%s is said once', (_, rewrite, edits) => {
    expect(digestOf(batch(...times(4, rewrite)))).toMatchObject({
      gist: '4 edits, all alike.',
      alone: [],
      groups: [{ edits, named: false, items: [0, 1, 2, 3] }],
    });
  });

  test('spellings share a group, which names them all', () => {
    const { groups } = digestOf(batch(modern, modern, swap('- platform:', '- trigger:')));
    expect(groups).toMatchObject([{ items: [0, 1, 2] }]);
    expect(groups[0]?.edits).toHaveLength(5);
  });

  test('what follows a rename is one group, wherever the id stood', () => {
    const followers = ['entity_id: light.a', 'entities: {light.a: "on"}', 'value: "{{ states.light.a.state }}"'].map(
      (line) => edited(`alias: A\n${line}\n`, `alias: A\n${line.replace('light.a', 'light.b')}\n`),
    );
    expect(digestOf([registered({ entity_id: 'light.a' }, { entity_id: 'light.b' }), ...followers])).toMatchObject({
      gist: '4 edits: 3 alike, and 1 that differs.',
      alone: [0],
      groups: [{ edits: ['Follow the rename of light.a to light.b'], items: [1, 2, 3] }],
    });
  });

  test('what is deleted or disabled is named, and what is new is read in full', () => {
    const rooms = [0, 1, 2].map(automation);
    const { groups, alone } = digestOf([
      ...rooms.map((text) => edited(text, '')),
      ...times(3, registered({ enabled: true }, { enabled: false })),
      ...rooms.map((text) => edited('', text)),
    ]);
    expect(groups).toMatchObject([
      { edits: ['Delete the automation'], named: true, items: [0, 1, 2] },
      { edits: ['Change enabled from true to false'], named: true, items: [3, 4, 5] },
    ]);
    expect(alone).toEqual([6, 7, 8]);
  });

  test('the same edit within different templates is one group, and another edit stays out of it', () => {
    const retouched = (template: string, old: string, fresh: string) =>
      edited(`alias: A\n${template}\n`, `alias: A\n${template.replaceAll(old, fresh)}\n`);
    const lux = (id: string, sign = '<') => `condition: "{{ states('sensor.${id}') | float ${sign} 5 }}"`;
    const sum = `variables: {sum: "{{ (a|float) + (b | float) }}"}`;
    const { groups, alone } = digestOf([
      ...[lux('a'), lux('b', '>'), sum].map((template) => retouched(template, 'float', 'float(0)')),
      retouched(lux('c'), 'float', 'float(100)'),
      retouched(lux('d'), 'float <', 'float(0) >'),
      ...['e', 'f', 'g'].map((id) => retouched(lux(id), '5', '9')),
      retouched(lux('h', '>'), '5', '9'),
    ]);
    expect(groups).toMatchObject([
      { edits: ['Change "| float" to "| float(0)" in templates'], items: [0, 1, 2] },
      { edits: ['Change "< 5" to "< 9" in the template of condition'], items: [5, 6, 7] },
    ]);
    expect(alone).toEqual([3, 4, 8]);
  });

  test('a small change is left as it is', () => {
    expect(digestOf(batch(withId, withId))).toMatchObject({ gist: null, alone: [0, 1], groups: [] });
  });
});

describe('an edit that differs never hides in a group', () => {
  const off = (after: string) => swap(after, `${after}\n    enabled: false`);
  test.each<[string, Rewrite, Rewrite]>([
    ['another value as well', withId, both(withId, swap('lock.lock', 'lock.unlock'))],
    ['an id of a trigger', withId, swap('to: "on"', 'to: "on"\n    id: room')],
    ['a variable called id', withId, swap('low: 1', 'low: 1\n  id: room')],
    ['a lost comment', withId, both(withId, swap(' # ours', ''))],
    ['a hidden character', withId, (text) => `id: "a\u200bb"\n${text}`],
    ['a masked value', withId, (text) => `id: "[redacted]"\n${text}`],
    ['lost quotes', modern, both(modern, swap('to: "on"', 'to: on'))],
    ['a key within data', modern, both(modern, swap('service: mains', 'action: mains'))],
    ['a key that is no synonym', modern, both(modern, swap('to:', 'from:'))],
    ['variables in another order', modern, both(modern, swap('low: 1\n  high: 2', 'high: 2\n  low: 1'))],
    [
      'a moved target that differs',
      swap('entity_id: lock.door', 'target: {entity_id: lock.door}'),
      swap('entity_id: lock.door', 'target: {entity_id: all}'),
    ],
    ['the same words in another place', swap('to: "on"', 'to: "off"'), swap('state: "on"', 'state: "off"')],
    ['the same line in another step', off('service: light.turn_on'), off('service: lock.lock')],
    ['the same step at the other end', (text) => `${text}  - delay: 5\n`, swap('action:\n', 'action:\n  - delay: 5\n')],
    ['another new entity', swap('lock.door', 'lock.gate'), swap('lock.door', 'lock.safe')],
  ])('%s', (_, usual, odd) => {
    expect(digestOf(batch(usual, usual, odd, usual))).toMatchObject({ alone: [2], groups: [{ items: [0, 1, 3] }] });
  });

  test('a setting that changes what a sensitive item does stands alone and first, but its id does not', () => {
    const sensitive = ['Operates a lock: Door.'];
    const withLock = (rewrite: Rewrite) => [
      ...batch(...times(3, rewrite), swap('low: 1', 'low: 0')),
      edited(automation(4), rewrite(automation(4), 4), { sensitive }),
    ];
    expect(digestOf(withLock(swap('to: "on"', 'to: "off"'))).alone).toEqual([4, 3]);
    expect(digestOf(withLock(withId))).toMatchObject({
      gist: '5 edits: 4 alike, and 1 that differs. 1 of the items can do something sensitive.',
      alone: [3],
      sensitive: [{ notes: [{ items: [4] }] }],
    });
  });

  test('sensitive items that get the same setting are a group of their own, which comes first and says why', () => {
    const rewrite = swap('to: "on"', 'to: "off"');
    const locks = [3, 4, 5, 6].map((room) =>
      edited(automation(room), rewrite(automation(room), room), { sensitive: [`Operates a lock: Door ${room}.`] }),
    );
    expect(digestOf([...batch(...times(3, rewrite)), ...locks]).groups).toMatchObject([
      { sensitive: ['Operates a lock: …'], items: [3, 4, 5, 6] },
      { sensitive: [], items: [0, 1, 2] },
    ]);
  });
});

test('like notes are folded, and the rare ones come first', () => {
  const missing = (name: string) => `There is no entity light.${name}.`;
  const groups = groupNotes([
    [missing('a'), missing('b')],
    [missing('a'), 'There is no action light.glow.'],
    [missing('c')],
  ]);
  expect(groups).toEqual([
    { text: 'There is no action light.glow.', notes: [{ text: 'There is no action light.glow.', items: [1] }] },
    {
      text: 'There is no entity …',
      notes: [
        { text: missing('a'), items: [0, 1] },
        { text: missing('b'), items: [0] },
        { text: missing('c'), items: [2] },
      ],
    },
  ]);
});

describe('in words', () => {
  const shown = batch(...times(59, withId), swap('lock.lock', 'lock.unlock'));
  for (const [room, { item }] of shown.entries()) item.warnings.push(`There is no entity light.room_${room}.`);
  shown[7]?.item.sensitive.push('Operates a lock: Door.');
  const change = { items: shown.map(({ item }) => item), digest: digestOf(shown) };

  test('an approval has every name and every diff, the exception first', () => {
    const { reasons, detail } = askOf(change);
    const lights = shown.map((_, room) => `light.room_${room}`);
    expect(reasons).toEqual(['Operates a lock: Door.', `There is no entity ${lights.join('; ')}.`]);
    expect(detail.text).toMatch(/^--- Room 59\n.*lock\.unlock.*\n# 59 alike: Give each its own id\n--- Room 0\n/s);
    for (const { diff } of change.items) expect(detail.text).toContain(diff);
  });

  test('the model is told of the exception, the group, and what is said of its members', () => {
    const report = reportOf(change);
    expect(report).toMatchObject({
      items: [{ title: 'Room 59', warnings: ['There is no entity light.room_59.'] }],
      alike: [{ count: 59, edits: ['Give each its own id'], items: 'Room 0, Room 1, Room 2 and 56 more' }],
      more_sensitive: ['Operates a lock: Door. (Room 7)'],
    });
    expect(report.more_warnings?.[0]).toBe('There is no entity light.room_0. (Room 0)');
    expect(report.more_warnings?.at(-1)).toBe('49 more like: There is no entity …');
  });
});
