// The twin's start and size, and what rehearsing costs a proposal and Home Assistant, among 5,000 entities.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, say } from '../../../dev/service/model.ts';
import { until } from '../../../dev/stack/wait.ts';
import { descendants, isRunning } from '../../stack/processes.ts';
import { recordRows } from '../../stack/recorded-rows.ts';
import { peakMiB } from '../kernel.ts';
import { startLinked } from '../linked.ts';
import { limitRow, type Report, ratioRow } from '../report.ts';
import { alternate, median } from '../samples.ts';

const PYTHON = join(import.meta.dirname, '../../../script/python');
const IMPORT = `import homeassistant.components.automation, os, time
print(time.process_time(), open('/proc/self/status').read().split('VmHWM:')[1].split()[0], flush=True)
os._exit(0)`;
const ROWS = 10_000;
const WEEK_MS = 7 * 86_400_000;
const TICKS_A_SECOND = 100;

const automation = (sensor: string, above = 290, message = 'High') => `alias: Watch
triggers: [{ trigger: numeric_state, entity_id: ${sensor}, above: ${above} }]
actions: [{ action: light.turn_on, target: { entity_id: light.hall } }, { variables: { message: "${message}" } }]
`;
const scenario = (state: string) => ({
  name: `At ${state}`,
  states: { 'sensor.probe_1': '0' },
  steps: [{ after_seconds: 5, entity_id: 'sensor.probe_1', state }],
  expect: [{ action: 'light.turn_on' }],
});

function importAlone() {
  const [seconds = 0, kiB = 0] = execFileSync(PYTHON, ['-c', IMPORT], { encoding: 'utf8' }).split(' ').map(Number);
  return { seconds, size: kiB / 1024 };
}

/** Processor time, since the twin gives way to everything else on the machine. */
function secondsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  return (Number(fields[11]) + Number(fields[12])) / TICKS_A_SECOND;
}

const twins = () =>
  descendants(process.pid).filter(({ argv }) => argv.some((each) => each.endsWith('twin/__main__.py')));

export default (async (add, parts) => {
  const files = {
    'automations.yaml': `- id: watch\n${automation('sensor.probe_1').replace(/^(?=.)/gm, '  ')}`,
    'custom_components/crowd/__init__.py': readFileSync(join(import.meta.dirname, '../crowd/__init__.py'), 'utf8'),
    'custom_components/crowd/manifest.json': JSON.stringify({ domain: 'crowd', name: 'Crowd', version: '1.0.0' }),
  };
  const { model, bridge, ha, socket } = await startLinked(parts, { files, configuration: 'crowd:' });
  const crowd = (service: string, return_response = false) =>
    socket.sendMessagePromise<{ response: { stall: number } }>({
      type: 'call_service',
      domain: 'crowd',
      service,
      return_response,
    });
  await crowd('fill');
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  let prompts = 0;

  async function use(name: string, args: object) {
    const prompt = `Task ${++prompts}.`;
    model.when(prompt, [call(name, args, 'mcp__tools')], [say('Done')]);
    await bridge.runTurn(chat, prompt);
    const output = model.requestsFor(prompt).at(-1)?.outputs[0] ?? '';
    const [, seconds, result] = /^Wall time: ([\d.]+) .*\nOutput:\s*(\{.*)/s.exec(output) ?? [];
    if (!result) throw new Error(`${name} failed: ${output}`);
    return { ms: Number(seconds) * 1000, result: JSON.parse(result) };
  }

  async function coldStart() {
    for (const { pid } of twins()) {
      process.kill(pid, 'SIGKILL');
      await until('the end of the twin', () => !isRunning(pid));
    }
    const { states, steps } = scenario('300');
    const body = { yaml: automation('sensor.probe_1'), scenario: { states, steps, seconds: 10 } };
    assert.equal((await bridge.post('/v1/home/rehearsals', body)).calls.length, 1);
    const [twin] = twins();
    assert.ok(twin);
    return { seconds: secondsOf(twin.pid), size: peakMiB(twin.pid) };
  }

  const { alone, twin } = await alternate(5, { alone: async () => importAlone(), twin: coldStart });
  for (const [title, unit, field] of [
    ["The twin's start and first scenario, against importing `automation`", 's', 'seconds'],
    ["The twin's peak RSS, likewise", 'MiB', 'size'],
  ] as const) {
    const [baseline = 0, value = 0] = [alone, twin].map((samples) => median(samples.map((each) => each[field])));
    add(ratioRow(title, unit, baseline, value, 1.5));
  }

  async function propose(states: string[]) {
    const changes = [{ kind: 'automation', ref: 'watch', replace: [{ old: 'above: 290', new: `above: ${prompts}` }] }];
    const { ms, result } = await use('home_propose', { summary: 'A change', changes, scenarios: states.map(scenario) });
    const { rehearsal } = await bridge.get(`/v1/home/changes/${result.proposal}`);
    assert.equal(rehearsal.scenarios.length, states.length);
    assert.ok(!rehearsal.not_rehearsed);
    await bridge.post(`/v1/approvals/${result.proposal}`, { decision: 'deny' });
    return ms;
  }

  const three = ['300', '400', '500'];
  await propose(three);
  await crowd('longest', true);
  const { none, some } = await alternate(9, { none: () => propose([]), some: () => propose(three) });
  add(ratioRow('A proposal with three scenarios, against none', 'ms', median(none), median(some), 2));

  const week = (sensor: string, count: number) => {
    const rows = { count, start: Date.now() - WEEK_MS, every: (WEEK_MS - 3_600_000) / count };
    recordRows(ha.config, sensor, { ...rows, state: 'n % 300' });
    return async () => {
      const { ms, result } = await use('home_rehearse', { yaml: automation(sensor) });
      assert.match(JSON.stringify(result), new RegExp(`\\b${Math.floor(count / 300)}\\b`));
      return ms;
    };
  };
  const { short, long } = await alternate(3, {
    short: week('sensor.probe_2', ROWS),
    long: week('sensor.probe_3', ROWS * 10),
  });
  add(ratioRow('A week of 100,000 rows, against 10,000', 'ms', median(short), median(long), 12));

  const everything = automation('sensor.probe_1', 290, '{{ states | count }}');
  const { ms } = await use('home_rehearse', { yaml: everything, scenarios: [scenario('300')] });
  add(limitRow('A scenario whose template reads the whole home', 'ms', ms));
  const { stall } = (await crowd('longest', true)).response;
  add(limitRow("Longest stall of HA's event loop, without garbage collection", 'ms', stall, 100));
}) satisfies Report;
