import { expect, test } from 'vitest';
import { oldIdsAmong, renamedConfig } from './renames.ts';

const renames = new Map([
  ['light.hall', 'light.lobby'],
  ['script.wake', 'script.rise'],
]);

test.each([
  ['entity_id: light.hall', 'entity_id: light.lobby'],
  ['entity_id: Light.Hall,light.hall_2', 'entity_id: light.lobby,light.hall_2'],
  ["{{ is_state('light.hall', 'on') }}", "{{ is_state('light.lobby', 'on') }}"],
  ['{{ states.light.hall.state }}', '{{ states.light.lobby.state }}'],
  ['{{ states.light["hall"].state }}', '{{ states.light["lobby"].state }}'],
  ["{{ states['light']['hall'] }}", "{{ states['light']['lobby'] }}"],
  ['{% if x %}\nlight.hall\n{% endif %}', '{% if x %}\nlight.lobby\n{% endif %}'],
  ['  light.hall: "on"', '  light.lobby: "on"'],
  ['entity_id: [script.wake]', 'entity_id: [script.rise]'],
])('%j follows a rename', (before, after) => expect(renamedConfig({ text: before }, renames)).toEqual({ text: after }));

test.each([
  'night_light.hall',
  'light.hallway',
  '- action: script.wake',
  "service: 'script.wake'",
  '/local/light.hall.png',
])('%s is no reference to the entity', (text) => expect(renamedConfig({ text }, renames)).toEqual({ text }));

test("a card's keys and values follow, but not the action that it calls", () => {
  const card = { entities: { 'light.hall': ['script.wake'] }, tap_action: { perform_action: 'script.wake' } };
  expect(renamedConfig(card, renames)).toEqual({ ...card, entities: { 'light.lobby': ['script.rise'] } });
});

test.each([
  ['*.hall', ['light.hall']],
  ['light.*al*', ['light.hall']],
  ['*ake', ['script.wake']],
  ['*.hal', []],
  ['all*', []],
  ['sensor.hall', []],
  ['*.*l*', []],
])('the fragment %s loses %j', (id, lost) =>
  expect(oldIdsAmong([{ kind: 'fragment', id, role: 'pattern', enabled: true }], renames)).toEqual(lost),
);
