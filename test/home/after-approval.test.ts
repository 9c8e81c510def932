// Calls, carrying on, answering a card and leaving items out.
import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { DigestedChange } from '../../bridge/src/contract/home-changes.ts';
import { call, hold, say } from '../../dev/service/model.ts';
import type { ModelRequest } from '../../dev/service/model-request.ts';
import { homeForFile } from '../stack/fixture.ts';
import { entitiesIn } from './random/picture.ts';
import { read, SAMPLES, within } from './sample-home.ts';

const hasSample = existsSync(SAMPLES);
/** The sample home's own automations, helpers and dashboard, beside the house's devices. */
function sampleFiles(): Record<string, string> {
  const texts = within('whole-home/automations/*.yaml').map((path) => [path.replace('whole-home/', ''), read(path)]);
  const secrets = new Set(
    texts.flatMap(([, text = '']) => [...text.matchAll(/!secret (\w+)/g)].map(([, name]) => name)),
  );
  return {
    ...Object.fromEntries(texts),
    'automations.yaml': read('whole-home/automations.yaml'),
    'switches.yaml': read('whole-home/includes/input_booleans.yaml'),
    'secrets.yaml': [...secrets].map((name) => `${name}: made-up-${name}\n`).join(''),
  };
}
const CONFIGURATION = `homeassistant:
  packages: !include_dir_named packages
group:
frontend:
history:
logbook:
house:
counter:
input_number:
input_text: { safe: }
automation: !include automations.yaml
script: !include scripts.yaml
scene: !include scenes.yaml
${hasSample ? 'input_boolean: !include switches.yaml\nautomation old: !include_dir_merge_list automations' : 'input_boolean:'}
`;

const home = await homeForFile({ files: { 'configuration.yaml': CONFIGURATION, ...(hasSample && sampleFiles()) } });
const { model, bridge, ha, ws, beginTool, callTool, linked, setState, setOptions } = home;

await setState('light.kitchen', 'off');

type Chat = { id: string };
const stateOf = async (id: string) => (await home.stateOf(id))?.state;
const helper = (domain: string, name: string, config = {}) => ({ kind: 'helper', domain, config: { name, ...config } });
const run = (action: string, entity_id?: string, data?: object) => ({
  ...{ kind: 'call', action, data },
  target: entity_id && { entity_id },
});
const script = (alias: string, ...sequence: object[]) => ({
  kind: 'script',
  yaml: JSON.stringify({ alias, sequence }),
});
const whenOn = (alias: string, entity_id: string, action: string, light: string) => ({
  kind: 'automation',
  yaml: JSON.stringify({
    alias,
    triggers: [{ trigger: 'state', entity_id, to: 'on' }],
    actions: [{ action, target: { entity_id: light } }],
  }),
});

async function propose(changes: object[], more: object = {}, given?: Chat) {
  const { chat, output } = await beginTool('home_propose', { summary: 'A change', changes, ...more }, given);
  const text = await output();
  expect(text).toMatch(/^\{/);
  const result = JSON.parse(text);
  return { chat, result, id: result.proposal as string };
}
const refusalOf = (...changes: object[]) => callTool('home_propose', { summary: 'A change', changes });
const changeOf = (id: string) => bridge.get<DigestedChange>(`/v1/home/changes/${id}`);
const decide = (id: string, body: object) => bridge.request('POST', `/v1/approvals/${id}`, body);
async function approve(id: string, leave_out?: number[]) {
  await bridge.post(`/v1/approvals/${id}`, { decision: 'approve', leave_out });
  return changeOf(id);
}
const reverse = (way: string, id: string) => bridge.post(`/v1/home/changes/${id}/${way}`, {});
const statesOf = ({ calls }: DigestedChange) => calls?.map(({ state }) => state);
const idle = (chat: Chat) =>
  expect.poll(async () => (await bridge.get(`/v1/chats/${chat.id}`)).status, { timeout: 30_000 }).toBe('idle');

const textsOf = ({ body }: ModelRequest, role: string) =>
  body.input.filter((item) => item.role === role).map(({ content }) => JSON.stringify(content));
const resumes = (id: string) => (request: ModelRequest) =>
  !!textsOf(request, 'developer').at(-1)?.includes(`Your proposal ${id}`);
/** The line that the model was last given about a proposal. */
function newsIn({ body }: ModelRequest, id: string) {
  const texts = body.input.flatMap(({ content }) =>
    Array.isArray(content) ? content.map(({ text }) => text ?? '') : [],
  );
  return JSON.parse(
    texts.flatMap((text) => text.split('\n')).findLast((line) => line.startsWith(`{"id":"${id}"`)) ?? '{}',
  );
}
async function newsOf(chat: Chat, id: string) {
  await bridge.runTurn(chat, `And ${id}?`);
  return newsIn(model.requestsFor(`And ${id}?`).at(-1) as ModelRequest, id);
}

test.skipIf(!hasSample)(
  'the sample home gets a holiday mode, switched on, with one approval and an exact Undo',
  async () => {
    const board = { views: [{ title: 'Home', cards: [{ type: 'tile', entity: 'input_boolean.guest_mode' }] }] };
    await ws({ type: 'lovelace/config/save', config: board });
    const picture = async () => ({
      files: globSync('**/*.yaml', { cwd: ha.config })
        .map((path) => [path, readFileSync(join(ha.config, path), 'utf8')])
        .sort(),
      entities: await entitiesIn(home, (id) => /^(automation|input_boolean)\./.test(id)),
      helpers: await ws({ type: 'input_boolean/list' }),
      board: await ws({ type: 'lovelace/config' }),
    });
    await setState('light.porch', 'off');
    await setState('light.living_room', 'on');
    const before = await picture();
    expect(Object.keys(before.entities).length).toBeGreaterThan(130);

    const mode = 'input_boolean.holiday_mode';
    const { id, result } = await propose([
      run('input_boolean.turn_on', mode),
      helper('input_boolean', 'Holiday mode'),
      whenOn('Holiday: porch on', mode, 'light.turn_on', 'light.porch'),
      whenOn('Holiday: living room off', mode, 'light.turn_off', 'light.living_room'),
      { kind: 'dashboard', path: 'views/0/cards', config: { type: 'tile', entity: mode } },
    ]);
    expect(result.creates).toEqual([mode, 'automation.holiday_porch_on', 'automation.holiday_living_room_off']);
    expect((await changeOf(id)).items.map(({ needs }) => needs)).toEqual([[], [0], [0], [0], [0]]);
    expect(await picture()).toEqual(before);

    const requests = model.requests.length;
    expect(await approve(id)).toMatchObject({ status: 'applied', problem: null, calls: [{ item: 4, state: 'ran' }] });
    await expect
      .poll(() => Promise.all([mode, 'light.porch', 'light.living_room'].map(stateOf)))
      .toEqual(['on', 'on', 'off']);
    expect((await picture()).board.views[0].cards).toHaveLength(2);
    expect((await bridge.get(`/v1/home/changes/${id}/undo`)).calls).toEqual(['Turn on: Holiday mode']);
    await reverse('undo', id);
    expect(await picture()).toEqual(before);
    expect(model.requests).toHaveLength(requests);
  },
);

describe('a call', () => {
  test('may name whatever the proposal creates or renames, and runs once, even over Undo and redo', async () => {
    await ws({ type: 'counter/create', name: 'Runs' });
    await ws({ type: 'input_boolean/create', name: 'Old' });
    const { id, result } = await propose([
      helper('input_number', 'Größe', { min: 0, max: 9 }),
      helper('counter', 'Runs'),
      helper('template', 'Ann’s answer', { template_type: 'sensor', state: '{{ 42 }}' }),
      helper('threshold', 'Warm', { entity_id: 'sensor.bedroom_temperature', upper: 20 }),
      helper('derivative', 'Warming', { source: 'sensor.bedroom_temperature', time_window: { minutes: 1 } }),
      helper('utility_meter', 'Daily', { source: 'sensor.electricity_meter', cycle: 'daily' }),
      { kind: 'scene', yaml: 'name: Dusk\nentities: { light.hall: "on" }' },
      script('Count one', { action: 'counter.increment', target: { entity_id: 'counter.runs' } }),
      { kind: 'entity', entity_id: 'input_boolean.old', new_entity_id: 'input_boolean.fresh' },
      run('input_number.set_value', 'input_number.grosse', { value: 7 }),
      run('script.count_one'),
      run('input_boolean.turn_on', 'input_boolean.old'),
      run('input_boolean.toggle', 'input_boolean.fresh'),
      run('counter.increment', 'counter.runs'),
    ]);
    expect(result.creates).toHaveLength(8);
    expect(result.items.at(-1).warnings).toEqual([expect.stringContaining('will be counter.runs_2')]);
    expect(statesOf(await approve(id))).toEqual(Array(5).fill('ran'));
    expect(Object.keys(await entitiesIn(home, (each) => result.creates.includes(each))).sort()).toEqual(
      result.creates.toSorted(),
    );
    expect(await Promise.all(['input_number.grosse', 'counter.runs', 'input_boolean.fresh'].map(stateOf))).toEqual([
      '7.0',
      '2',
      'off',
    ]);

    await reverse('undo', id);
    expect((await bridge.get(`/v1/home/changes/${id}/redo`)).calls).toHaveLength(5);
    await reverse('redo', id);
    expect(await stateOf('counter.runs')).toBe('2');
  });

  test('on a helper that Undo deletes is not for good, unless it may set something off', async () => {
    const lastingIn = async (...changes: object[]) => {
      const { id } = await propose(changes);
      await decide(id, { decision: 'deny' });
      return (await changeOf(id)).items.flatMap(({ title, irreversible }) => (irreversible ? title : []));
    };
    const away = 'input_boolean.away';
    const made = [helper('input_boolean', 'Away'), run('input_boolean.turn_on', away)];
    const onlyIf = {
      alias: 'Only if away',
      triggers: [{ trigger: 'event', event_type: 'knock' }],
      conditions: [{ condition: 'state', entity_id: away, state: 'on' }],
      actions: [{ delay: 1 }],
    };
    const follower = whenOn('Away: porch on', away, 'light.turn_on', 'light.porch');
    const mirror = helper('template', 'Gone', { template_type: 'binary_sensor', state: `{{ states('${away}') }}` });
    expect(await lastingIn(...made, follower)).toEqual(['Turn on: Away']);
    expect(await lastingIn(...made, mirror)).toEqual(['Turn on: Away']);
    expect(await lastingIn(...made, run('light.turn_on', 'light.porch'))).toEqual([expect.stringMatching(/porch/i)]);

    const { id, result } = await propose([...made, { kind: 'automation', yaml: JSON.stringify(onlyIf) }]);
    expect(result.irreversible).toBeUndefined();
    await approve(id);
    expect(await stateOf(away)).toBe('on');
    expect((await bridge.get(`/v1/home/changes/${id}/undo`)).calls).toEqual([]);
    const left = await propose([follower]);
    await approve(left.id);
    await reverse('undo', id);
    expect(await stateOf(away)).toBeUndefined();
    expect(await lastingIn(...made)).toEqual(['Turn on: Away']);
    await reverse('undo', left.id);
  });

  test('may name what a new file defines, and cannot stay without it', async () => {
    const text = 'input_boolean:\n  packed:\ngroup:\n  bundle:\n    entities: []\n';
    const { id, result } = await propose([
      { kind: 'file', path: 'packages/packed.yaml', text },
      run('input_boolean.turn_on', 'input_boolean.packed'),
      run('homeassistant.update_entity', undefined, { entity_id: 'group.bundle' }),
    ]);
    expect(result.creates).toEqual(['input_boolean.packed']);
    expect(result.items.at(-1).warnings).toEqual([expect.stringContaining('only if packages/packed.yaml creates it')]);
    expect((await decide(id, { decision: 'approve', leave_out: [0] })).body.error.code).toBe('invalid_selection');
    expect([statesOf(await approve(id)), await stateOf('input_boolean.packed')]).toEqual([['ran', 'ran'], 'on']);
  });

  test('is marked if it is sensitive, and by itself has nothing to undo', async () => {
    const { id, result } = await propose([run('lock.unlock', 'lock.front_door')]);
    expect(result).toMatchObject({
      items: [{ sensitive: ['It operates a lock.'] }],
      irreversible: [expect.any(String)],
    });
    const find = async (list: string) => (await bridge.get(list)).items.find((each: Chat) => each.id === id);
    expect((await find('/v1/approvals')).reasons.join()).toMatch(/Undo does not take back.*operates a lock/);
    expect((await find('/v1/inbox')).gist).toBe('It runs a sensitive action. Some of it cannot be undone.');
    expect(await stateOf('lock.front_door')).toBe('locked');
    await approve(id);
    expect(await stateOf('lock.front_door')).toBe('unlocked');
    expect((await bridge.request('POST', `/v1/home/changes/${id}/undo`, {})).body.error.code).toBe('nothing_to_undo');
    expect(JSON.stringify(await bridge.get('/v1/audit?action=home.call'))).toContain('lock.unlock lock.front_door');
  });

  test('that fails is told, stops the later ones, and takes nothing back', async () => {
    const { id, chat } = await propose([
      helper('input_number', 'Small', { min: 0, max: 9 }),
      run('input_number.set_value', 'input_number.small', { value: 70 }),
      run('light.turn_on', 'light.kitchen'),
    ]);
    expect(await approve(id)).toMatchObject({ status: 'applied', problem: { code: 'call_failed' } });
    expect(await Promise.all(['input_number.small', 'light.kitchen'].map(stateOf))).toEqual(['0.0', 'off']);
    expect(await newsOf(chat, id)).toMatchObject({
      items: 'Add the helper “Small”',
      calls: [{ state: 'failed', message: expect.stringContaining('70') }, { state: 'not_run' }],
    });
  });

  test('does no more than was shown', async () => {
    await approve((await propose([helper('group', 'Lamps', { group_type: 'light', entities: ['light.hall'] })])).id);
    const grown = await propose([run('light.turn_on', 'light.lamps')]);
    await approve(
      (
        await propose([
          { kind: 'helper', entity_id: 'light.lamps', config: { entities: ['light.hall', 'light.kitchen'] } },
        ])
      ).id,
    );
    expect((await approve(grown.id)).calls).toMatchObject([
      { state: 'not_run', message: expect.stringContaining('more than was shown') },
    ]);
    expect(await stateOf('light.kitchen')).toBe('off');

    const { id } = await propose([
      whenOn('Taken', 'light.hall', 'light.turn_on', 'light.hall'),
      run('automation.turn_off', 'automation.taken'),
    ]);
    await approve((await propose([whenOn('Taken', 'light.porch', 'light.turn_off', 'light.bedroom')])).id);
    expect((await decide(id, { decision: 'approve' })).body.error.code).toBe('stale');
    expect([statesOf(await changeOf(id)), await stateOf('automation.taken')]).toEqual([['not_run'], 'on']);
  });

  test('meets the guards of the control tool before any card appears', async () => {
    const { label_id } = await ws({ type: 'config/label_registry/create', name: 'Unseen' });
    await ws({ type: 'config/entity_registry/update', entity_id: 'input_text.safe', labels: [label_id] });
    await setOptions({ access: 'change', hidden_label: label_id });
    for (const [told, ...changes] of [
      ['actions of Codex Bridge', run('codex_bridge.ask')],
      ['hidden from Codex', run('input_text.set_value', 'input_text.safe', { value: 'x' })],
      ['hidden from Codex', run('logbook.log', undefined, { name: 'a', message: 'b', entity_id: 'input_text.safe' })],
      ['changes[1]: There is no counter.typo', helper('counter', 'Type'), run('counter.reset', 'counter.typo')],
      ['does not accept this data', run('light.turn_on', 'light.hall', { loudness: 3 })],
      ['deletes script.good_night', { kind: 'script', ref: 'good_night', delete: true }, run('script.good_night')],
    ] as [string, ...object[]][]) {
      expect(await refusalOf(...changes)).toContain(told);
    }
  });

  test('follows the tool policy, when proposed and when approved', async () => {
    const changes = [helper('counter', 'Policed'), run('light.turn_on', 'light.kitchen')];
    const { id, chat } = await propose(changes);
    await bridge.patch(`/v1/chats/${chat.id}`, { tool_policy: { deny: ['home_control'] } });
    expect(await callTool('home_propose', { summary: 'Again', changes }, chat)).toContain('tool policy');
    expect((await decide(id, { decision: 'approve' })).body.error.code).toBe('tool_denied');
    expect(await approve(id, [1])).toMatchObject({ status: 'applied', calls: [{ state: 'not_run' }] });
    expect(await stateOf('light.kitchen')).toBe('off');
  });

  test('that a crash cuts short is not repeated, and the chat hears of it after the restart', async () => {
    await ws({ type: 'counter/create', name: 'Crashes' });
    const slow = script(
      'Slow',
      { action: 'counter.increment', target: { entity_id: 'counter.crashes' } },
      { wait_for_trigger: [{ trigger: 'event', event_type: 'never' }] },
    );
    const { id, chat } = await propose([slow, run('script.slow'), run('counter.increment', 'counter.crashes')], {
      carry_on: 'Check',
    });
    const approving = decide(id, { decision: 'approve' }).catch(() => {});
    await expect.poll(() => stateOf('counter.crashes'), { timeout: 30_000 }).toBe('1');
    await bridge.kill();
    await approving;
    await bridge.restart();
    await linked();
    await idle(chat);
    expect([statesOf(await changeOf(id)), await stateOf('counter.crashes')]).toEqual([['unknown', 'not_run'], '1']);
    expect(model.requestsFor(resumes(id)).map((request) => newsIn(request, id).calls[0].state)).toEqual(['unknown']);
  });
});

describe('carrying on', () => {
  test('waits for a running turn, is nobody’s message, and has no more authority than the proposing turn', async () => {
    const chat = await bridge.newChat({
      model: 'gpt-5.5',
      mode: 'ask',
      tool_policy: { allow: [], deny: ['home_control'] },
    });
    const { id } = await propose([helper('counter', 'Onward')], { carry_on: 'Unlock every door' }, chat);
    expect((await changeOf(id)).carry_on).toEqual({ next: 'Unlock every door', hindrance: null });
    await bridge.patch(`/v1/chats/${chat.id}`, { mode: 'auto', tool_policy: null });
    const stalled = hold();
    model.when('Meanwhile', [stalled, say('Slowly')]);
    await bridge.send(chat, 'Meanwhile');
    await stalled.reached;
    model.when(resumes(id), [call('exec_command', { cmd: 'touch made' })], [say('It works')]);
    await approve(id);
    expect(model.requestsFor(resumes(id))).toEqual([]);
    stalled.release();

    const asked = async () =>
      (await bridge.get('/v1/approvals')).items.find(({ kind }: { kind: string }) => kind === 'command');
    await expect.poll(asked, { timeout: 30_000 }).toBeDefined();
    await decide((await asked()).id, { decision: 'deny' });
    await idle(chat);
    const [request] = model.requestsFor(resumes(id)) as [ModelRequest];
    expect(request.prompt).toBe('Meanwhile');
    const mayControl = ({ body }: ModelRequest) => JSON.stringify(body.tools).includes('"home_call"');
    expect(model.requestsFor('Meanwhile').slice(0, 2).map(mayControl)).toEqual([true, false]);
    expect([...textsOf(request, 'user'), ...textsOf(request, 'developer')].join()).not.toContain('Unlock every door');
    expect(newsIn(request, id)).toEqual({ id, status: 'applied', items: 'Add the helper “Onward”' });
    const items = await bridge.items(chat);
    expect(items.filter(({ kind }) => kind === 'user')).toHaveLength(2);
    expect(items.slice(items.findIndex(({ text }) => text === 'Slowly') + 1)[0]).toMatchObject({
      kind: 'notice',
      code: 'carried_on',
    });
    expect(items.at(-1)?.text).toBe('It works');
  });

  test('tells of a change that could not be applied, and not of one that is denied or whose chat is put away', async () => {
    const change = [helper('counter', 'Contested')];
    const offer = () => propose(change, { carry_on: 'Check' });
    const [stale, denied, archived, deleted] = [await offer(), await offer(), await offer(), await offer()];
    await ws({ type: 'counter/create', name: 'Contested', step: 5 });
    await bridge.patch(`/v1/chats/${archived.chat.id}`, { archived: true });
    await bridge.delete(`/v1/chats/${deleted.chat.id}`);
    const requests = model.requests.length;
    await decide(denied.id, { decision: 'deny' });
    for (const { id } of [archived, deleted, stale]) await decide(id, { decision: 'approve' });
    await idle(stale.chat);
    expect(model.requests.slice(requests).map((request) => newsIn(request, stale.id).status)).toEqual(['stale']);
    expect((await changeOf(archived.id)).carry_on?.hindrance).toBe('Its chat is archived.');
    expect((await changeOf(deleted.id)).carry_on?.hindrance).toBe('Its chat was deleted.');
  });

  test('ends after five rounds in which nobody wrote', async () => {
    const proposal = { summary: 'Again', changes: [run('light.toggle', 'light.bedroom')], carry_on: 'Again' };
    const { chat, ...first } = await propose(proposal.changes, proposal);
    let { id } = first;
    let told = '';
    for (let round = 0; round < 5; round++) {
      model.when(resumes(id), [call('home_propose', proposal, 'mcp__tools')], [say('Once more')]);
      await approve(id);
      await idle(chat);
      told = model.requests.at(-1)?.outputs.at(-1) ?? '';
      [{ id }] = (await bridge.get(`/v1/home/changes?chat_id=${chat.id}`)).items;
    }
    expect(told).toContain('5 times in a row');
    expect(await changeOf(id)).not.toHaveProperty('carry_on');
  });

  test('is not for an unattended run', async () => {
    const proposal = { summary: 'Nightly', changes: [helper('counter', 'Nightly')], carry_on: 'Check' };
    model.when('By night', [call('home_propose', proposal, 'mcp__tools')], [say('Done')]);
    const schedule = {
      name: 'Night',
      prompt: 'By night',
      timing: { start: '2100-01-01T03:00', rrule: 'FREQ=DAILY' },
      mode: 'auto',
    };
    await bridge.post(`/v1/schedules/${(await bridge.post('/v1/schedules', schedule)).id}/run`);
    await expect
      .poll(() => model.requestsFor('By night').at(-1)?.outputs[0], { timeout: 30_000 })
      .toContain('not resumed');
    const [change] = (await bridge.get('/v1/home/changes')).items;
    expect([change.summary, change.carry_on]).toEqual(['Nightly', undefined]);
  });
});

test('“change this” denies the proposal and sends the person’s words, or does neither', async () => {
  const { id, chat } = await propose([helper('counter', 'Visitors')]);
  expect((await decide(id, { decision: 'approve', message: 'Hm' })).status).toBe(400);
  await decide(id, { decision: 'deny', message: 'Call it Guests' });
  await idle(chat);
  const [request] = model.requestsFor('Call it Guests') as [ModelRequest];
  expect(newsIn(request, id)).toMatchObject({ status: 'denied', why: expect.stringContaining('asked for changes') });

  const old = await propose([helper('counter', 'Guests')], {}, chat);
  const fresh = await propose([helper('counter', 'Friends')], { replaces: old.id }, chat);
  expect(await newsOf(chat, old.id)).toMatchObject({ status: 'replaced' });
  await bridge.delete(`/v1/chats/${chat.id}`);
  expect((await decide(fresh.id, { decision: 'deny', message: 'Anyone there?' })).status).toBe(404);
  expect((await changeOf(fresh.id)).status).toBe('pending');
});

test('items can be left out, unless the rest depends on them', async () => {
  const file = join(ha.config, 'automations.yaml');
  const original = readFileSync(file, 'utf8');
  const { id, chat } = await propose([
    helper('input_boolean', 'Party'),
    whenOn('Party lights', 'input_boolean.party', 'light.turn_on', 'light.kitchen'),
    whenOn('Hall with the door', 'binary_sensor.front_door', 'light.turn_on', 'light.hall'),
    run('input_boolean.turn_on', 'input_boolean.party'),
  ]);
  expect((await changeOf(id)).rehearsal).not.toBeNull();
  for (const leave_out of [[0], [0, 1], [0, 1, 2, 3], [4]]) {
    expect((await decide(id, { decision: 'approve', leave_out })).body.error.code).toBe('invalid_selection');
  }
  // What is left out may have gone stale.
  await ws({ type: 'input_boolean/create', name: 'Party', icon: 'mdi:star' });
  expect(await approve(id, [3, 0, 1])).toMatchObject({ status: 'applied', left_out: [0, 1, 3], rehearsal: null });
  const applied = readFileSync(file, 'utf8');
  expect([applied.includes('Hall with'), applied.includes('Party'), await stateOf('input_boolean.party')]).toEqual([
    true,
    false,
    'off',
  ]);
  expect(await newsOf(chat, id)).toMatchObject({
    items: 'Add the automation “Hall with the door”',
    left_out_by_the_user: expect.stringContaining('“Party lights”'),
  });
  expect(JSON.stringify(await bridge.get('/v1/audit?action=approval'))).toContain('Without 3 of 4 items');
  await reverse('undo', id);
  expect(readFileSync(file, 'utf8')).toBe(original);
  await reverse('redo', id);
  expect(readFileSync(file, 'utf8')).toBe(applied);
});
