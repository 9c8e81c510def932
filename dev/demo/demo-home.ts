// What the demo's model says about the house. Every fact comes from a real tool, and every change waits for approval.

import type { Scenario } from '../../bridge/src/contract/home-scenarios.ts';
import { type Step, script, think, typed } from '../service/model.ts';
import type { ModelRequest } from '../service/model-request.ts';
import { withSocket } from '../stack/home-assistant-api.ts';

// biome-ignore lint/suspicious/noExplicitAny: the script knows what its own calls return
type Result = any;
/** Yields each reply that calls a tool, is sent that tool's result, and returns its last words. */
type Conversation = (prompt: string) => Generator<Step[], string, Result>;

const ENTITY_ID = /\b(?:sensor|binary_sensor|light)\.\w+/;
const WAITS = 'Nothing has changed yet. Approve the proposal below; **Undo** then puts it back, here or under Changes.';
const MENDED = 'That automation is already mended. Undo the change under **Changes** to try this again.';

const use = (tool: string, input: object) =>
  script(`text((await tools.mcp__tools__${tool}(${JSON.stringify(input)})).content[0].text)`);
const chart = (request: object) => `\`\`\`chart\n${JSON.stringify(request)}\n\`\`\``;
const edit = (summary: string, ref: string, old: string, fresh: string, scenarios: Scenario[]) =>
  use('home_propose', { summary, changes: [{ kind: 'automation', ref, replace: [{ old, new: fresh }] }], scenarios });

const crossing = (name: string, start: string, lux: number, light: string): Scenario => ({
  name,
  start,
  states: { 'sensor.hall_illuminance': lux, 'binary_sensor.hall_motion': 'off', 'light.hall': 'off' },
  steps: [{ after_seconds: 1, entity_id: 'binary_sensor.hall_motion', state: 'on' }],
  expect: [{ after_seconds: 2, entity_id: 'light.hall', state: light }],
});

const CROSSINGS = [
  crossing('Someone crosses the hall at night', '23:00', 9, 'on'),
  crossing('Someone crosses the hall at noon', '12:00', 140, 'off'),
];

const homecoming = (light: string): Scenario => ({
  name: 'Someone opens the front door',
  states: { 'binary_sensor.front_door': 'off', [light]: 'off' },
  steps: [{ after_seconds: 1, entity_id: 'binary_sensor.front_door', state: 'on' }],
  expect: [{ after_seconds: 2, entity_id: light, state: 'on' }],
});

const hallLight: Conversation = function* () {
  const id = 'hall_light_on_motion';
  const { yaml } = yield [
    typed('I will read the automation for the hall.'),
    use('home_config', { kind: 'automation', id }),
  ];
  if (!/below: 5\b/.test(yaml)) return MENDED;
  const { trace } = yield [
    think('Its trace will name the step that decided the last run.'),
    use('home_traces', { id }),
  ];
  const history = yield [use('home_history', { entity_ids: ['sensor.hall_illuminance', 'binary_sensor.hall_motion'] })];
  const rehearsed = yield [
    think('I will try a higher limit before I propose it.'),
    use('home_rehearse', { id, yaml: yaml.replace('below: 5', 'below: 15'), scenarios: CROSSINGS }),
  ];
  const passed = rehearsed.scenarios.filter(({ result }: Result) => result === 'passed').length;
  const summary = 'Let the hall light come on below 15 lx. The hall never gets as dark as 5 lx.';
  yield [edit(summary, id, 'below: 5', 'below: 15', CROSSINGS)];
  return [
    `The last time that \`binary_sensor.hall_motion\` saw someone, the automation was **${trace?.outcome ?? 'not traced'}**. ` +
      `It wants less than 5 lx, but the lowest that \`sensor.hall_illuminance\` has read is ${history.items[0].min.value} lx, ` +
      'so `light.hall` stays off.',
    chart(history.chart),
    `I rehearsed a limit of 15 lx in a copy of your home, and ${passed} of my ${CROSSINGS.length} scenarios passed.`,
    WAITS,
  ].join('\n\n');
};

const porchLight: Conversation = function* () {
  const id = 'porch_light_with_door';
  const { yaml } = yield [
    typed('I will read the automation for the porch.'),
    use('home_config', { kind: 'automation', id }),
  ];
  if (!yaml.includes('light.porch_old')) return MENDED;
  const { items } = yield [think('It names a light that may be gone.'), use('home_search', { query: 'porch light' })];
  const light = JSON.stringify(items).match(/\blight\.\w+/)?.[0];
  if (!light)
    return 'The automation turns on `light.porch_old`, which is gone, and I found no other light on the porch.';
  const summary = 'Point the porch automation at the light that is there now.';
  yield [edit(summary, id, 'light.porch_old', light, [homecoming(light)])];
  return `The automation turns on \`light.porch_old\`, which no longer exists. The light on the porch is now \`${light}\`.\n\n${WAITS}`;
};

const energy: Conversation = function* () {
  const report = yield [use('home_energy', {})];
  return report.chart
    ? `This is what the house used, day by day.\n\n${chart(report.chart)}`
    : 'The meter has no readings for the last week.';
};

const oneEntity: Conversation = function* (prompt) {
  const id = ENTITY_ID.exec(prompt)?.[0];
  const history = yield [use('home_history', { entity_ids: [id] })];
  return `This is the last day of \`${id}\`. A real model would go on from here; my script ends.\n\n${chart(history.chart)}\n\n${HOME_HINT}`;
};

const TOPICS: [RegExp, Conversation][] = [
  [/porch/i, porchLight],
  [ENTITY_ID, oneEntity],
  [/\b(hall\w*|lights?|automations?|broken)\b/i, hallLight],
  [/\b(energy|electricity)\b/i, energy],
];

export const HOME_HINT =
  'Ask “Why does the hall light not come on?” or “How much energy did we use?” to see me work on the house.';

/** Only a chat that can see the home is briefed on it. */
export const seesHome = ({ raw }: ModelRequest) => raw.includes('with the language chart');

function resultIn(output: string): Result {
  try {
    return JSON.parse(output.slice(output.indexOf('{'), output.lastIndexOf('}') + 1));
  } catch {
    return undefined;
  }
}

/** The model keeps no state, so each request plays the conversation again up to where it stands. */
export function homeReply(request: ModelRequest): Step[] | undefined {
  const { prompt, outputs } = request;
  const conversation = seesHome(request) && TOPICS.find(([topic]) => topic.test(prompt))?.[1](prompt);
  if (!conversation) return undefined;
  let next = conversation.next();
  for (const output of outputs) {
    const result = resultIn(output);
    if (!result)
      return [typed(`My script ends here, because the tool answered: ${output.replace(/^.*?Output:/s, '').trim()}`)];
    next = conversation.next(result);
  }
  return next.done ? [typed(next.value)] : next.value;
}

const HOUR_S = 3600;
/** From before the week that a rehearsal plays, so that it finds each sensor's state at the start. */
const WALKED_HOURS = 7 * 24 + 2;
const CROSSED_AT = [7, 8, 13, 18, 20, 22];
const DOOR_OPENED_AT = [8, 18];
/** A street lamp keeps the hall near 8 lx all night. It wavers, since only a change is recorded. */
const luxAt = (hour: number) =>
  8 + 2 * (hour % 2) + Math.round(132 * Math.max(0, Math.sin(((hour - 7) / 12) * Math.PI)) ** 2);

/** A week of light, of people at the door and in the hall, and of a draining battery, which leaves the history and the traces that the conversation reads. */
export function walkThroughHall({ url, adminToken }: { url: string; adminToken: string }): Promise<void> {
  return withSocket(url, adminToken, async (socket) => {
    const set = (entity_id: string, state: string, at?: number) =>
      socket.sendMessagePromise({
        type: 'call_service',
        domain: 'house',
        service: 'set',
        service_data: { entity_id, state, at },
      });
    const pass = async (sensor: string, at?: number) => {
      await set(`binary_sensor.${sensor}`, 'on', at);
      await set(`binary_sensor.${sensor}`, 'off', at && at + 300);
    };
    const thisHour = Math.floor(Date.now() / 1000 / HOUR_S) * HOUR_S;
    const first = thisHour - WALKED_HOURS * HOUR_S;
    for (let at = first; at < thisHour; at += HOUR_S) {
      const hour = new Date(at * 1000).getHours();
      await set('sensor.hall_illuminance', String(luxAt(hour)), at);
      await set('sensor.front_door_battery', String(7 + Math.floor((thisHour - at) / HOUR_S / 3)), at);
      if (at === first || DOOR_OPENED_AT.includes(hour)) await pass('front_door', at + 540);
      if (at === first || CROSSED_AT.includes(hour)) await pass('hall_motion', at + 600);
    }
    await set('sensor.hall_illuminance', '9');
    await pass('hall_motion');
  });
}
