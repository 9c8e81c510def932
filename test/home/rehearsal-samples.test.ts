// Rehearsals of automations that other people wrote. docs/code/rehearsal.md has the method and the figures.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import type { Rehearsal } from '../../bridge/src/contract/home-scenarios.ts';
import { homeForFile } from '../stack/fixture.ts';
import { furnish, load, read, SAMPLES, type Stack, sampleHome, within } from './sample-home.ts';
import { scenarioFor } from './setting-off.ts';

const INCLUDED = { template: 'templates', 'light groups': 'lights' };
const ABSENT = /\b(?:adaptive_lighting|mqtt|notify|pyscript|shell_command|wake_on_lan|webostv)\.\w+/g;
const FAULTS = /is_state_attr\(\) missing|invalid entity ID|does not support|NoneType|^Theme/;
const INTEGRATION = `from homeassistant.core import callback

async def async_setup(hass, config):
    for action in config["absent"]:
        hass.services.async_register(*action.split("."), callback(lambda call: None))
    return True
`;

const asYaml = (value: unknown) => stringify(value, { version: '1.1', aliasDuplicateObjects: false });
const wholeText = () =>
  within('whole-home/{automations/*,scripts,scenes,includes/{templates,lights,groups}}.yaml').map(read).join('\n');

const home =
  existsSync(SAMPLES) &&
  (await homeForFile(
    sampleHome(
      [
        ...Object.entries(INCLUDED).map(([key, file]) => `${key}: !include ${file}.yaml`),
        // The author's other integrations are not installed. Their actions take any data, and do nothing.
        `absent: ${JSON.stringify([...new Set(wholeText().match(ABSENT))])}`,
      ],
      {
        'custom_components/absent/__init__.py': INTEGRATION,
        'custom_components/absent/manifest.json': '{"domain": "absent", "name": "Absent", "version": "1"}',
        'scripts.yaml': read('whole-home/scripts.yaml'),
        'scenes.yaml': read('whole-home/scenes.yaml'),
        ...Object.fromEntries(
          Object.values(INCLUDED).map((file) => [`${file}.yaml`, read(`whole-home/includes/${file}.yaml`)]),
        ),
      },
    ),
  ));
const stack = home as Stack;

const rehearse = (yaml: string, scenario: object): Promise<Rehearsal> =>
  stack.bridge.post('/v1/home/rehearsals', { yaml, scenario });

interface Trial {
  states: Record<string, string>;
  steps: { after_seconds: number }[];
  expect: { after_seconds: number; entity_id: string; state: string }[];
}

/** Judges by the states at the end. The start is fixed, since one automation waits for an even minute. */
async function works(yaml: string, trials: Trial[]): Promise<boolean> {
  for (const { states, steps, expect: wanted } of trials) {
    for (const { after_seconds: seconds, entity_id, state } of wanted) {
      if ((await rehearse(yaml, { start: '12:00', states, steps, seconds })).states[entity_id] !== state) return false;
    }
  }
  return true;
}

test.skipIf(!home)('each verdict agrees, in a home that lacks the entities', { timeout: 300_000 }, async () => {
  const trials: Record<string, Trial[]> = JSON.parse(read('rehearsal/scenarios.json'));
  const rows = read('rehearsal/automations.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(await stack.stateOf('binary_sensor.door')).toBeUndefined();
  const verdicts = [];
  for (const [place, { id, task, automation }] of rows.entries()) {
    const text = place % 2 ? JSON.stringify(automation) : asYaml(automation);
    verdicts.push([id, await works(text, trials[task] ?? [])]);
  }
  expect(verdicts).toEqual(rows.map(({ id, works }) => [id, works]));
});

const tally = (lists: string[][]) =>
  Object.fromEntries(
    [
      ...Map.groupBy(
        lists.flatMap((list) => [...new Set(list)]),
        String,
      ),
    ].map(([name, { length }]) => [name, length]),
  );

test.skipIf(!home)('nine in ten of a whole home can run their whole course', { timeout: 300_000 }, async () => {
  await furnish(stack, wholeText());
  const results: Rehearsal[] = [];
  for (const automation of within('whole-home/automations/*.yaml').flatMap((path) => load(path) ?? [])) {
    results.push(await rehearse(asYaml(automation), scenarioFor(automation)));
  }
  expect(results).toHaveLength(140);
  const gaps = results.map(({ left_out }) => left_out.map(({ kind, what }) => (kind === 'trigger' ? what : kind)));
  expect(tally(gaps)).toEqual({ mqtt: 9, 'webostv.turn_on': 1, location: 1, response: 1, effect: 5, calls: 1 });
  const faults = results.map(({ errors }) => errors.map(({ message }) => message.match(FAULTS)?.[0] ?? message));
  expect(tally(faults)).toEqual({
    // Real faults.
    'is_state_attr() missing': 3,
    'invalid entity ID': 2,
    // The copies lack a feature and an attribute, and the home lacks the themes.
    'does not support': 3,
    NoneType: 1,
    Theme: 1,
  });
  expect(results.filter(({ calls }) => calls.length > 0).length).toBeGreaterThanOrEqual(100);
});
