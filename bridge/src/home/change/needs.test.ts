import { expect, test } from 'vitest';
import { type Linked, needsOf } from './needs.ts';

let count = 0;
const item = (kind: Linked['kind'], rest: Partial<Linked>): Linked => ({
  ...{ kind, address: [kind, `#${count++}`], file: null, before: null, after: {}, entityIds: [] },
  ...rest,
});
const automation = (name: string, before: string | null, after: string | null) =>
  item('automation', { entityIds: [`automation.${name}`], before, after });
const card = (index: number | null, rest: Partial<Linked>, view = 0) =>
  item('dashboard', { address: ['dashboard', 'lovelace', 'views', view, 'cards', index], ...rest });

test.for<[string, Linked[], number[][]]>([
  [
    'a new helper, its users in any spelling, and a bystander',
    [
      item('helper', { entityIds: ['input_boolean.away'] }),
      automation('a', null, 'entity_id: input_boolean.away'),
      automation('b', 'x', "{{ states['input_boolean']['away'].state }}"),
      automation('c', null, 'entity_id: input_boolean.away_too'),
    ],
    [[], [0], [0], []],
  ],
  [
    'a rename and its follower',
    [
      item('entity', { entityIds: ['light.a', 'light.b'], before: { entity_id: 'light.a' } }),
      automation('a', 'light.a', 'light.b'),
    ],
    [[1], [0]],
  ],
  [
    'a deletion and the edit that stops using it',
    [item('helper', { entityIds: ['counter.n'], before: {}, after: null }), automation('a', 'counter.n', 'nothing')],
    [[1], []],
  ],
  [
    'a new area, by name and by id',
    [
      item('entity', { address: ['area', 'Große Küche'], after: { name: 'Große Küche' } }),
      item('entity', { entityIds: ['light.a'], before: { area: null }, after: { area: 'Große Küche' } }),
      automation('a', null, 'area_id: grosse_kuche'),
    ],
    [[], [0], [0]],
  ],
  [
    'files, what moves into them, and what is built on them',
    [
      item('file', { file: 'packages/one.yaml', after: 'a: 1' }),
      item('file', { file: 'blueprints/automation/two.yaml', after: 'b: 2' }),
      automation('moved', 'x', null),
      automation('user', 'x', 'path: two.yaml'),
    ],
    [
      [1, 2],
      [0, 2],
      [0, 1],
      [0, 1],
    ],
  ],
  [
    'the halves of one request',
    [item('entity', { origin: 0 }), item('entity', { origin: 0 }), item('entity', { origin: 1 })],
    [[1], [0], []],
  ],
  [
    'cards that shift each other, and cards that are only added at the end',
    [
      card(0, { before: { type: 'a' }, after: null }),
      card(2, { before: { type: 'b' } }),
      card(null, { after: { type: 'c' } }, 1),
      card(null, { after: { type: 'd' } }, 1),
    ],
    [[1], [0], [], []],
  ],
  [
    'a merge and the place that it goes into',
    [
      item('entity', { address: ['area', 'Living room'] }),
      item('entity', { address: ['area id', 'lounge', 'living_room'], before: {}, after: null }),
    ],
    [[1], [0]],
  ],
  [
    'a device that would take along an entity',
    [
      item('entity', { address: ['device', 'abc'], before: { entities: ['sensor.dead'] }, after: null }),
      item('entity', { entityIds: ['sensor.dead'], before: {}, after: null }),
    ],
    [[1], [0]],
  ],
  ['namesakes', [automation('twin', null, 'x'), automation('twin_2', null, 'y')], [[], [0]]],
  [
    'a call and what it names',
    [automation('a', null, 'x'), automation('b', null, 'y'), item('call', { after: { names: ['automation.b'] } })],
    [[], [], [1]],
  ],
])('%s', ([, items, needs]) => {
  expect(needsOf(items)).toEqual(needs);
});
