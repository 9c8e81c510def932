// The prompt and the tools, as the model reads them in a real request.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { PAGE_TYPE } from '../../bridge/src/codex/prompt.ts';
import { say, script } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';
import { TestHost } from '../stack/host.ts';
import { hostConsent } from '../stack/host-consent.ts';
import { startSupervisor } from '../stack/supervisor.ts';

// The options form offers only installed Apps, and the stand-in Supervisor lists none.
const TICK = `async def async_setup(hass, config):
    async def app_log(call):
        (entry,) = hass.config_entries.async_entries("codex_bridge")
        hass.config_entries.async_update_entry(entry, options={**entry.options, "app_logs": ["zigbee"]})
        await hass.config_entries.async_reload(entry.entry_id)

    hass.services.async_register("tick", "app_log", app_log)
    return True
`;

const supervisor = await startSupervisor();
const host = new TestHost(supervisor);
afterAll(() => Promise.all([host.stop(), supervisor.stop()]));
const { bridge, model, act, callTool, beginTool } = await homeForFile({
  args: ['--enable-browser'],
  env: supervisor.coreEnv,
  files: {
    'custom_components/tick/__init__.py': TICK,
    'custom_components/tick/manifest.json': JSON.stringify({ domain: 'tick', name: 'Tick', version: '1' }),
  },
  configuration: `tick:
template router:
  - update: {name: Router, installed_version: "1", latest_version: "2"}
automation held:
  - id: held
    alias: Held
    triggers: {trigger: event, event_type: held}
    conditions: {condition: time, after: "03:00:00", before: "03:00:01"}
    actions: {action: light.turn_on, target: {entity_id: light.gone}}
  - alias: Ageless
    triggers: {trigger: event, event_type: ageless}
    actions: {delay: 1}
`,
});
const json = async (name: string, args: object) => JSON.parse(await callTool(name, args));

await act('tick.app_log');
await until('the App log', async () => (await bridge.get('/v1/home')).app_logs.length > 0);
await host.start();
const consent = hostConsent(bridge);
await consent.offer(host.announced);
await consent.pair();
await consent.acknowledge();

/** Of a chat with every feature on. */
async function firstRequest(prompt: string, choices = {}) {
  const chat = await bridge.newChat(choices);
  await consent.select(chat);
  await bridge.runTurn(chat, prompt);
  return JSON.parse(model.requestsFor(prompt)[0]?.raw ?? '');
}

const declared: string = (await firstRequest('Hello')).input[0].tools[0].tools[0].description;
const sections = new Map(
  [...declared.matchAll(/^### `mcp__tools__(\w+)`\n(.*?)\n```$/gms)].map(([, name = '', text = '']) => [name, text]),
);

interface Schema {
  type?: string;
  const?: unknown;
  description?: string;
  properties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
}

/** The fields, at any depth, that lack a type or a description. A kind's own name needs none. */
function unexplained({ properties = {}, items, anyOf = [] }: Schema, path: string): string[] {
  const own = Object.entries(properties).flatMap(([name, field]) => {
    const isExplained = (field.type || field.anyOf) && (field.description || (name === 'kind' && field.const));
    return [...(isExplained ? [] : [`${path}.${name}`]), ...unexplained(field, `${path}.${name}`)];
  });
  return [...own, ...[...anyOf, ...(items ? [items] : [])].flatMap((inner) => unexplained(inner, path))];
}

test('the request holds every tool that the Bridge provides', async () => {
  const { items } = await bridge.get('/v1/tools');
  const provided = items.map(({ name }) => name).filter((name) => /^(home|memory|schedule|browser|host)_/.test(name));
  expect(provided).toEqual(expect.arrayContaining(['home_app_log', 'browser_type', 'host_command']));
  expect([...sections.keys()].toSorted()).toEqual(provided.toSorted());
});

test('a model that calls tools directly is told of every argument and result', async () => {
  const request = await firstRequest('Direct', { model: 'gpt-5.5' });
  const { tools } = request.tools.find(({ name }) => name === 'mcp__tools');
  expect(tools.map(({ name }) => name)).toEqual([...sections.keys()]);
  expect(tools.flatMap(({ name, parameters }) => unexplained(parameters, name))).toEqual([]);
  for (const { name, description } of tools) expect.soft(description, name).toMatch(/^Gives \S/m);
});

test.each(['home_camera', 'browser_screenshot'])(
  '%s says where its picture is, which a script must pass on',
  (name) => {
    expect(sections.get(name)).toContain('content[1]');
  },
);

test('every field of every kind of change has a type and a description', async () => {
  const kinds = JSON.parse(
    `[${/kinds: Array<(.*)>/.exec(sections.get('home_kinds') ?? '')?.[1]?.replaceAll('|', ',')}]`,
  );
  const schemas = Object.entries<Schema>(await json('home_kinds', { kinds }));
  expect(kinds).toContain('energy');
  expect(schemas.flatMap(([kind, schema]) => unexplained(schema, kind))).toEqual([]);
});

test('a model that writes scripts is told of every argument and result', () => {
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

test.each([
  ['home_release_notes', { entity_id: 'light.hall' }, 'home_health with the topic "updates"'],
  ['home_camera', { entity_id: 'light.hall' }, 'home_search with the domain "camera"'],
  ['home_references', { id: 'Living Room' }, 'find its id with home_search'],
  ['memory_forget', { id: 'gone' }, 'memory_list'],
  ['memory_save', { id: 'gone', text: 'The cat is called Tom' }, 'memory_list'],
])('%s says how to find the right id', async (name, args, advice) => {
  expect(await callTool(name, args)).toContain(advice);
});

test.each(['sensor.bedroom_temperature', 'living_room'])('the id %s is not doubted', async (id) => {
  expect(await json('home_references', { id })).not.toHaveProperty('note');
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
  const yaml = 'id: fresh\nalias: Fresh\ntriggers: {trigger: event, event_type: go}\nactions: {delay: 1}';
  const { turn, output } = await beginTool('home_propose', { summary: 'Add', changes: [{ kind: 'automation', yaml }] });
  await output();
  const { items } = await bridge.get('/v1/approvals');
  await bridge.post(`/v1/approvals/${items.find(({ turn_id }) => turn_id === turn.id).id}`, { decision: 'approve' });
  await expect.poll(() => callTool('home_search', { query: 'fresh' })).toContain('automation.fresh');
  const idle = (await json('home_problems', {})).items.filter(({ detail }) => detail === 'has never run');
  // Without an id it has no registry entry, which would say how old it is.
  expect(idle).toMatchObject([{ id: 'automation.ageless' }]);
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
  home_app_log: [{ app: 'zigbee' }],
  home_release_notes: [{ entity_id: 'update.router' }],
  home_health: each('topic', 'repairs integrations unavailable updates discovered system'),
  home_config: [
    ...each('kind', 'automation script scene template helper blueprint dashboard card_type file'),
    { id: MOTION },
  ],
  home_problems: [{}],
  home_references: [{ id: 'light.hall' }, { id: MOTION }, { id: 'Hall light' }],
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
