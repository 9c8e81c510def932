import { expect, test } from 'vitest';
import type { HomeSnapshot } from '../../link/home-snapshot.ts';
import { search } from './search.ts';

const NAMES = [
  '客厅吊灯',
  '卧室灯',
  '客厅空调',
  'Kjøkken taklys',
  'Łazienka',
  'Soveværelse',
  'Işık',
  '寝室のエアコン',
  'Đèn',
];
const states = NAMES.map((friendly_name, at) => ({
  entity_id: `light.a${at}`,
  state: 'on',
  attributes: { friendly_name },
}));
const home = {
  states: new Map(states.map((state) => [state.entity_id, state])),
  ...Object.fromEntries(['entities', 'devices', 'areas', 'floors', 'labels'].map((table) => [table, new Map()])),
} as unknown as HomeSnapshot;

test.each([
  ['客厅灯', '客厅吊灯'],
  ['kjokken', 'Kjøkken taklys'],
  ['KJØKKEN', 'Kjøkken taklys'],
  ['lazienka', 'Łazienka'],
  ['sovevaerelse', 'Soveværelse'],
  ['isik', 'Işık'],
  ['寝室エアコン', '寝室のエアコン'],
  ['den', 'Đèn'],
])('%s finds %s alone', (query, name) => {
  const found = search(home, { query });
  expect(found.items).toMatchObject([{ name }]);
  expect(found).not.toHaveProperty('note');
});
