// The prompt and the tools, as the model reads them in a real request.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PAGE_TYPE } from '../../bridge/src/codex/prompt.ts';
import { say, script } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';

const { bridge, model, act, callTool, beginTool } = await homeForFile({
  configuration: `automation held:
  - id: held
    alias: Held
    triggers: {trigger: event, event_type: held}
    conditions: {condition: time, after: "03:00:00", before: "03:00:01"}
    actions: {action: light.turn_on, target: {entity_id: light.gone}}
`,
});
const json = async (name: string, args: object) => JSON.parse(await callTool(name, args));

await bridge.runTurn(await bridge.newChat(), 'Hello');
const raw = model.requestsFor('Hello')[0]?.raw ?? '';
const declared: string = JSON.parse(raw).input[0].tools[0].tools[0].description;
const sections = new Map(
  [...declared.matchAll(/^### `mcp__tools__(\w+)`\n(.*?)\n```$/gms)].map(([, name = '', text = '']) => [name, text]),
);

test('every argument has a type and a description where the model reads it, and every result a shape', () => {
  expect(sections.size).toBeGreaterThan(20);
  for (const [name, text] of sections) {
    const [about, declaration = ''] = text.split('```ts');
    expect.soft(about, name).toMatch(/^Gives \S/m);
    const fields = declaration.replace(/^.*\(args: /m, '').replace(/^ *\/\/ .*\n *\w+\??: (?!unknown)/gm, '');
    expect.soft(fields.replaceAll('[key: string]', '').match(/\w+\??: /g), name).toBeNull();
  }
});

test('a script reads a result as the prompt says, with nothing escaped or repeated', async () => {
  const source = `const r = await tools.mcp__tools__home_search({query: 'hall light'});
    const [{ id }] = JSON.parse(r.content[0].text).items;
    text(Object.keys(r)); text((await tools.mcp__tools__home_states({entity_ids: [id]})).content[0].text)`;
  model.when('Chain', [script(source)], [say('Done')]);
  await bridge.runTurn(await bridge.newChat(), 'Chain');
  const [output] = model.requestsFor('Chain').at(-1)?.outputs ?? [];
  expect(output).toContain('"id":"light.hall"');
  expect(output).not.toMatch(/\\"|structuredContent/);
});

test('a malformed call is told what the tool takes, and earlier names still work', async () => {
  expect(await callTool('home_traces', { ref: 'x' })).toContain('It takes {id, run_id?}.');
  for (const asked of [{ csv: true }, { view: 'csv' }]) {
    expect(await callTool('home_history', { entity_ids: ['light.hall'], ...asked })).toContain('exports/history');
  }
  for (const key of ['id', 'ref']) {
    const changes = [
      { kind: 'automation', [key]: 'hall_light_on_motion', delete: true },
      { kind: 'area', [key]: 'porch', name: 'Veranda' },
    ];
    expect(await callTool('home_propose', { summary: 'Tidy', changes })).toMatch(
      /Rename the area.*Delete the automation/,
    );
  }
});

test('an entity id is enough to read an item, and a dead target is named', async () => {
  expect(await json('home_config', { id: 'automation.held' })).toMatchObject({ missing: ['entity light.gone'] });
  expect(await callTool('home_config', { id: 'light.hall' })).toContain('comes from the integration house');
});

test('each stopped run shows its values, with times as times', async () => {
  for (const _ of [1, 2]) await act('automation.trigger', { entity_id: 'automation.held', skip_condition: false });
  const { trace, runs } = await json('home_traces', { id: 'held' });
  for (const { decided_by } of [trace, runs[1]]) expect(decided_by.result).toMatchObject({ after: '03:00:00' });
});

test.each(['summary', 'changes'])('an empty history says why it may be, as %s', async (view) => {
  expect(await callTool('home_history', { entity_ids: ['light.hall'], end: '-30d', view })).toContain('may exclude');
});

test('an automation that was just made is not called dead', async () => {
  const yaml = 'alias: Fresh\ntriggers: {trigger: event, event_type: go}\nactions: {delay: 1}';
  const { turn, output } = await beginTool('home_propose', { summary: 'Add', changes: [{ kind: 'automation', yaml }] });
  await output();
  const { items } = await bridge.get('/v1/approvals');
  await bridge.post(`/v1/approvals/${items.find(({ turn_id }) => turn_id === turn.id).id}`, { decision: 'approve' });
  await expect.poll(() => callTool('home_search', { query: 'fresh' })).toContain('automation.fresh');
  const problems = await callTool('home_problems');
  expect(problems).toContain('has never run');
  expect(problems).not.toContain('automation.fresh');
});

const HALL = { entity_ids: ['light.hall', 'sensor.bedroom_temperature', 'light.nope'] };
const MOTION = 'automation.hall_light_on_motion';
const SCENARIO = { name: 'Quiet', expect: [{ action: 'light.turn_on' }] };
const each = (key: string, values: string) => values.split(' ').map((value) => ({ [key]: value }));
const CALLS: Record<string, object[]> = {
  home_call: [{ action: 'automation.trigger', target: { entity_id: MOTION } }],
  home_search: [...each('kind', 'entity device area floor label'), { query: 'hall unheard' }],
  home_states: [HALL],
  home_history: [HALL, { ...HALL, view: 'changes' }, { ...HALL, end: '-30d' }],
  home_logbook: [{}],
  home_statistics: [HALL, { query: 'energy' }],
  home_energy: [{}, { settings: true }],
  home_actions: each('query', 'light light.turn_on'),
  home_log: [{}],
  home_health: each('topic', 'repairs integrations unavailable updates'),
  home_config: [...each('kind', 'automation helper dashboard file'), { id: MOTION }],
  home_problems: [{}],
  home_references: [{ id: 'light.hall' }, { id: MOTION }],
  home_traces: [{ id: MOTION }],
  home_rehearse: [{ id: MOTION, scenarios: [SCENARIO], start: '-1h' }],
  home_kinds: [{ kinds: ['entity'] }],
  home_propose: [{ summary: 'Add', changes: [{ kind: 'helper', domain: 'counter', config: { name: 'Cups' } }] }],
  home_template: [{ template: '{{ 1 + 1 }}' }],
  memory_save: [{ text: 'The cat is called Tom' }],
  schedule_propose: [{ name: 'Check', prompt: 'Check', start: '2099-01-01T07:00' }],
};

/** Approves what the call itself waits for. */
async function resultOf(name: string, args: object, chat: { id: string }) {
  const { turn, output } = await beginTool(name, args, chat);
  await until('the call', async () => {
    const { items } = await bridge.get('/v1/approvals');
    const asked = name !== 'home_propose' && items.find(({ turn_id }) => turn_id === turn.id);
    if (asked) await bridge.post(`/v1/approvals/${asked.id}`, { decision: 'approve' });
    return (await bridge.get(`/v1/turns/${turn.id}`)).status === 'completed';
  });
  return output();
}

test('real results have the shapes that the model is told, as TypeScript judges', { timeout: 180_000 }, async () => {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const firstOf = async (domain: string) => ({
    entity_id: JSON.parse(await callTool('home_search', { domain }, chat)).items[0].id,
  });
  const agenda = [await firstOf('calendar'), await firstOf('todo'), await firstOf('weather')];
  const spelledOut = (shape = '') => shape.replace(/(?<=[{,]\w+\??)(?=[,}])/g, ':string');
  const lines = [`type ${spelledOut(PAGE_TYPE)};`];
  for (const [name, calls] of Object.entries({ ...CALLS, home_agenda: agenda })) {
    lines.push(`type ${name} = ${spelledOut(/^Gives (.*)/m.exec(sections.get(name) ?? '')?.[1])};`);
    for (const args of calls) {
      const result = await resultOf(name, args, chat);
      expect.soft(result, name).toMatch(/^\{/);
      lines.push(`(${result}) satisfies ${name};`);
    }
  }
  const cwd = mkdtempSync(join(tmpdir(), 'shapes-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'results.ts'), lines.join('\n'));
  const tsc = join(import.meta.dirname, '../../node_modules/.bin/tsc');
  const { stdout, status } = spawnSync(tsc, ['--noEmit', '--strict', 'results.ts'], { cwd, encoding: 'utf8' });
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});
