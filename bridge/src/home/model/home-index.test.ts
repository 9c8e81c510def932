import { expect, test } from 'vitest';
import type { HomeSnapshot } from '../../link/home.ts';
import { type Indexed, sharingEntities } from './home-index.ts';
import { type Reference, referencesOf } from './references.ts';

const named = (kind: Reference['kind'], id: string, enabled = true): Reference => ({
  kind,
  id,
  role: 'action',
  enabled,
});

test('items share an entity however each of them reaches it', () => {
  const entries = [
    { entity_id: 'light.hall', id: 'abc', area_id: 'hall', device_id: 'lamp', labels: [] },
    { entity_id: 'script.sleep', id: 'def', platform: 'script', unique_id: 'good_night', labels: [] },
  ];
  const members = { 'light.hall': [], 'light.loft': [], 'script.sleep': [], 'group.all': ['light.hall'] };
  const snapshot = {
    states: new Map(Object.entries(members).map(([id, entity_id]) => [id, { attributes: { entity_id } }])),
    entities: new Map(entries.map((entry) => [entry.entity_id, entry])),
    devices: new Map([['lamp', { labels: ['night'] }]]),
    areas: new Map([['hall', { area_id: 'hall', floor_id: 'ground', labels: [] }]]),
  } as unknown as HomeSnapshot;
  const reaching = [
    ...[named('entity', 'abc'), named('entity', 'group.all'), named('device', 'lamp')],
    ...[named('area', 'hall'), named('floor', 'ground'), named('label', 'night')],
  ];
  const others = [named('entity', 'light.loft'), named('entity', 'light.hall', false)];
  const index = [
    ...[...reaching, ...others].map((each) => ({ kind: 'automation', ref: each.id, references: [each] })),
    { kind: 'script', ref: 'good_night', entity_id: 'script.sleep', references: [] },
  ] as Indexed[];

  const own = [named('entity', 'light.hall'), named('action', 'script.good_night')];
  expect(sharingEntities(index, own, snapshot).map(({ ref, shared }) => [ref, ...shared])).toEqual([
    ...reaching.map(({ id }) => [id, 'light.hall']),
    ['good_night', 'script.sleep'],
  ]);
});

test('Home Assistant is asked in one request, and again only about what changed or uses a blueprint', async () => {
  const asked: number[] = [];
  const operation = async (_: string, { subjects }: { subjects: { config: { alias: string } }[] }) => {
    asked.push(subjects.length);
    return subjects.map(({ config }) => [named('entity', config.alias)]);
  };
  const ask = (...configs: Record<string, unknown>[]) =>
    referencesOf(
      { operation } as Parameters<typeof referencesOf>[0],
      configs.map((config) => ({ kind: 'automation', config })),
    );
  const blueprint = { alias: 'c', use_blueprint: {} };

  await ask({ alias: 'a' }, { alias: 'b' }, { alias: 'a' }, blueprint);
  await ask({ alias: 'b' });
  const answers = await ask({ alias: 'd' }, { alias: 'a' }, blueprint);
  expect(asked).toEqual([3, 2]);
  expect(answers.flat().map(({ id }) => id)).toEqual(['d', 'a', 'c']);
});
