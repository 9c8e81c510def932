import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import type { ActionResult, BudgetReport } from '../../bridge/src/contract/unattended.ts';
import { exec, hold, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile();

const caller = { entity_id: 'automation.test', name: 'Test', user_id: null, caused_by_codex: false };
const ask = (prompt: string, more: object = {}) =>
  bridge.request('POST', '/link/actions/run', { prompt, caller, ...more });
const ended = ({ turn_id }: ActionResult) => bridge.get<ActionResult>(`/link/actions/turns/${turn_id}?wait=60`);
const refusalOf = async (more: object) => (await ask('Never sent', more)).body.error;
const chatCount = async () => (await bridge.get('/v1/chats?limit=200')).items.length;

async function run(prompt: string, more: object = {}) {
  const { body } = await ask(prompt, more);
  expect(body.error).toBeNull();
  return ended(body);
}

async function openProject(name: string, choices: object = {}) {
  const { id } = await bridge.post('/v1/projects', { name });
  return bridge.patch(`/v1/projects/${id}`, { open_to_automations: true, ...choices });
}

function addEarlierRuns(count: number, time: number) {
  using db = new DatabaseSync(join(bridge.data, 'bridge.sqlite'), { timeout: 5000 });
  const insert = db.prepare(
    "INSERT INTO action_runs (id, caller, caused_by_codex, created_at, deadline) VALUES (?, 'other', 0, ?, 0)",
  );
  for (let added = 0; added < count; added++) insert.run(randomUUID(), time);
}

beforeEach(() => {
  caller.entity_id = `automation.${randomUUID()}`;
  model.account.usage = [{ percent: 12, minutes: 300 }];
});

describe('where it works', () => {
  test('by default in a new chat of one project, and the answer is the last message', async () => {
    model.always('Add up', [say('42')]);
    model.when('Work it out', [say('Let me see'), exec('true')], [say('43')]);
    const results = [await run('Add up'), await run('Work it out')];
    expect(results).toMatchObject([{ status: 'completed', text: '42', data: null }, { text: '43' }]);
    const { items } = await bridge.get('/v1/projects');
    expect(items).toMatchObject([{ name: 'Automations', open_to_automations: true }]);
    expect((await bridge.get(`/v1/chats?project_id=${items[0].id}`)).items).toHaveLength(2);

    await bridge.delete(`/v1/projects/${items[0].id}?chats=delete`);
    expect((await run('Add up')).text).toBe('42');
  });

  test('a project and its chats are closed until an administrator opens it', async () => {
    const { id } = await bridge.post('/v1/projects', { name: 'Back garden' });
    const chat = await bridge.newChat({ project_id: id });
    for (const target of [{ project: id }, { chat: chat.id }, { chat: (await bridge.newChat()).id }]) {
      expect((await refusalOf(target)).code).toBe('not_open');
    }
    await bridge.patch(`/v1/projects/${id}`, { open_to_automations: true });
    expect((await run('Add up', { chat: chat.id })).chat_id).toBe(chat.id);
    const named = await run('Add up', { project: ' back  GARDEN ' });
    expect((await bridge.get(`/v1/chats/${named.chat_id}`)).project_id).toBe(id);
    expect((await refusalOf({ project: 'Front garden' })).code).toBe('not_found');
    expect((await refusalOf({ project: id, chat: chat.id })).code).toBe('invalid_request');
  });
});

describe('what it may do', () => {
  test("it does not inherit the chat's grants", async () => {
    const project = await openProject('Careful', { mode: 'ask' });
    const chat = await bridge.newChat({ project_id: project.id, model: 'gpt-5.5' });
    await bridge.post('/v1/grants', { scope: { kind: 'chat', id: chat.id }, key: 'command:workspace' });
    model.when('By hand', [exec('touch by-hand')], [say('Done')]);
    await bridge.runTurn(chat, 'By hand');
    model.when('Unasked', [exec('touch unasked')], [say('Done')]);
    const { body } = await ask('Unasked', { chat: chat.id });
    const approval = await until('the approval', async () => (await bridge.get('/v1/approvals')).items[0]);
    expect(approval.rememberable).toBeNull();
    await bridge.post(`/v1/approvals/${approval.id}`, { decision: 'deny' });
    await ended(body);
    expect(readdirSync(project.workspace)).toEqual(['by-hand']);
  });

  test('it can narrow the mode, and widen nothing', async () => {
    const project = await openProject('Free', { model: 'gpt-5.5' });
    model.when('Try to write', [exec('touch narrowed')], [say('Done')]);
    model.when('Do write', [exec('touch free')], [say('Done')]);
    await run('Try to write', { project: 'Free', read_only: true });
    await run('Do write', { project: 'Free' });
    expect(readdirSync(project.workspace)).toEqual(['free']);
    for (const more of [{ mode: 'auto' }, { tool_policy: { profile: 'full' } }, { grants: ['command:workspace'] }]) {
      expect((await refusalOf(more)).code).toBe('invalid_request');
    }
  });

  test("it can neither read nor stop a person's turn", async () => {
    const { id } = await bridge.runTurn(await bridge.newChat(), 'Add up');
    expect((await bridge.request('GET', `/link/actions/turns/${id}`)).status).toBe(403);
    expect((await bridge.request('POST', `/link/actions/turns/${id}/stop`, { caller })).status).toBe(403);
  });

  test('it is stopped at its time limit', async () => {
    model.when('Dawdle', [hold()]);
    const result = await run('Dawdle', { time_limit_minutes: 0.02 });
    expect(result).toMatchObject({ status: 'stopped', error: { code: 'time_limit' } });
  });
});

describe('a response schema', () => {
  const properties = { open: { type: 'integer', minimum: 0 }, note: { type: 'string' } };
  const response_schema = { type: 'object', properties, required: ['open'] };

  test('is sent in strict form, and an optional field may stay away', async () => {
    model.when('Count windows', [say('{"open": 2, "note": null}')]);
    expect((await run('Count windows', { response_schema })).data).toEqual({ open: 2 });
    expect(model.requestsFor('Count windows')[0]?.body.text).toMatchObject({
      format: { schema: { required: ['open', 'note'], additionalProperties: false } },
    });
  });

  test.each(['Two', '{"open": "two"}', '{"open": -1}', '{"open": 1.5}', '{}'])('fails the answer %s', async (text) => {
    const prompt = `Count ${randomUUID()}`;
    model.when(prompt, [say(text)]);
    const result = await run(prompt, { response_schema });
    expect(result).toMatchObject({ status: 'failed', data: null, error: { code: 'invalid_answer' } });
  });

  test.each([
    { type: 'strng' },
    { open: { selector: { number: null } } },
    { type: 'object', properties: { open: 'integer' } },
    { type: 'object', properties, required: ['opne'] },
    { type: 'object', properties: { open: { type: 'integer', required: true } } },
  ])('%j is refused before any work', async (response_schema) => {
    expect((await refusalOf({ response_schema })).code).toBe('invalid_schema');
  });
});

describe('the budget', () => {
  test('stops unattended work with a quarter left, leaves people alone, and resumes at the reset', async () => {
    model.account.usage = [
      { percent: 10, minutes: 300 },
      { percent: 74, minutes: 10_080 },
    ];
    expect((await run('Add up')).status).toBe('completed');
    model.account.usage[1] = { percent: 75, minutes: 10_080 };
    const [chats, upload] = [await chatCount(), await bridge.post('/v1/uploads', { name: 'empty.txt', size: 0 })];
    expect((await refusalOf({ uploads: [upload.id] })).code).toBe('budget_spent');
    expect(await chatCount()).toBe(chats);
    expect((await bridge.request('GET', `/v1/uploads/${upload.id}`)).status).toBe(404);
    const { stopped, resumes_at, windows } = await bridge.get<BudgetReport>('/v1/budget');
    expect([stopped?.code, resumes_at]).toEqual(['budget_spent', windows[1]?.resets_at]);
    expect((await bridge.runTurn(await bridge.newChat(), 'Add up')).status).toBe('completed');

    await bridge.patch('/v1/settings', { unattended_reserve_percent: 10 });
    expect((await run('Add up')).status).toBe('completed');
    await bridge.patch('/v1/settings', { unattended_reserve_percent: 25 });
    model.account.usage[1] = { percent: 0, minutes: 10_080 };
    expect((await run('Add up')).status).toBe('completed');
  });

  test('is asked again when a queued turn starts', async () => {
    const first = hold();
    model.when('Go first', [first, say('Done')]);
    const { chat_id: chat } = (await ask('Go first')).body;
    const { body } = await ask('Go second', { chat });
    await first.reached;
    model.account.usage = [{ percent: 90, minutes: 300 }];
    first.release();
    expect((await ended(body)).error?.code).toBe('budget_spent');
    expect(model.requestsFor('Go second')).toEqual([]);
  });

  test('counts turns and tokens by source', async () => {
    const ratings = model.guardian.requests.length;
    model.when('Two requests', [exec('true')], [say('Done')]);
    await run('Add up', { chat: (await run('Two requests')).chat_id });
    const { sources } = await bridge.get<BudgetReport>('/v1/budget');
    const tokens = 750 + 250 * (model.guardian.requests.length - ratings);
    expect(sources).toContainEqual({ kind: 'action', id: caller.entity_id, name: 'Test', turns: 2, tokens });
    expect(sources.filter(({ kind }) => kind === 'chat')).toMatchObject([{ id: null, name: null }]);
  });

  test("counts the guardian's tokens towards the source that it watched", async () => {
    await bridge.patch('/v1/settings', { guardian: 'unattended' });
    const before = (await bridge.get('/v1/guardian')).tokens;
    await run('Not rated before');
    await bridge.patch('/v1/settings', { guardian: 'all' });
    const tokens = (await bridge.get('/v1/guardian')).tokens - before;
    const { sources } = await bridge.get<BudgetReport>('/v1/budget');
    expect(tokens).toBeGreaterThan(0);
    expect(sources.find(({ id }) => id === caller.entity_id)).toMatchObject({ turns: 1, tokens: 250 + tokens });
  });
});

describe("people's chats", () => {
  const statusesOf = (runs: ActionResult[]) =>
    Promise.all(runs.map(async ({ turn_id }) => (await bridge.get(`/v1/turns/${turn_id}`)).status));

  async function crowd(): Promise<ActionResult[]> {
    const runs: ActionResult[] = [];
    onTestFinished(model.always('Crowd', [hold()]));
    for (let count = 0; count < 4; count++) runs.push((await ask('Crowd')).body);
    onTestFinished(async () => {
      for (const { turn_id } of runs.toReversed()) await bridge.post(`/link/actions/turns/${turn_id}/stop`, { caller });
    });
    return runs;
  }

  test('keep a place that automations cannot take', async () => {
    const runs = await crowd();
    expect((await bridge.runTurn(await bridge.newChat(), 'Add up')).status).toBe('completed');
    expect(await statusesOf(runs)).toEqual(['running', 'running', 'queued', 'queued']);
  });

  test('go next when there is only one place', async () => {
    await bridge.patch('/v1/settings', { max_parallel_turns: 1 });
    const runs = await crowd();
    const turn = await bridge.send(await bridge.newChat(), 'Add up');
    await bridge.post(`/link/actions/turns/${runs[0]?.turn_id}/stop`, { caller });
    await bridge.waitForTurn(turn, 'completed');
    await expect.poll(() => statusesOf(runs)).toEqual(['stopped', 'running', 'queued', 'queued']);
    await bridge.patch('/v1/settings', { max_parallel_turns: 3 });
  });
});

describe('caps', () => {
  test('of a burst, ten get in, and one caller gets twenty in ten minutes even across a restart', async () => {
    model.always('Burst', [hold()]);
    for (let round = 0; round < 2; round++) {
      const replies = await Promise.all(Array.from({ length: 14 }, () => ask('Burst')));
      expect(replies.flatMap(({ body }) => body.error?.code ?? [])).toEqual(Array(4).fill('too_many_at_once'));
      const started = replies.flatMap(({ body }) => body.turn_id ?? []).reverse();
      await Promise.all(started.map((id) => bridge.post(`/link/actions/turns/${id}/stop`, { caller })));
    }
    await bridge.restart();
    expect((await refusalOf({})).code).toBe('too_many_runs');
  });
});

test('a late refusal leaves no chat and no attachment', async () => {
  const project = await openProject('Tidy');
  const [chats, upload] = [await chatCount(), await bridge.post('/v1/uploads', { name: 'empty.txt', size: 0 })];
  expect((await refusalOf({ project: 'Tidy', uploads: [upload.id, 'missing'] })).code).toBe('not_found');
  expect(await chatCount()).toBe(chats);
  expect(readdirSync(join(project.workspace, 'attachments'))).toEqual([]);
});

test('old runs go with their chats and attachments, unless someone has pinned them', async () => {
  const project = await openProject('Camera');
  const withFile = async (name: string) => {
    const { id } = await bridge.post('/v1/uploads', { name, size: 0 });
    return (await run('Add up', { project: 'Camera', uploads: [id] })).chat_id;
  };
  const [pinned, old] = [await withFile('kept.txt'), await withFile('gone.txt')];
  await bridge.patch(`/v1/chats/${pinned}`, { pinned: true });
  addEarlierRuns(199, 0);
  await run('Add up');

  const files = () =>
    readdirSync(project.workspace, { recursive: true }).flatMap((path) => /\w+\.txt/.exec(`${path}`) ?? []);
  await expect.poll(files).toEqual(['kept.txt']);
  expect((await bridge.request('GET', `/v1/chats/${old}`)).status).toBe(404);
  expect((await bridge.request('GET', `/v1/chats/${pinned}`)).status).toBe(200);
});

test('all callers together get sixty runs an hour', async () => {
  addEarlierRuns(60, Date.now() - 30 * 60_000);
  expect(await refusalOf({})).toEqual({ code: 'too_many_runs', message: expect.stringContaining('in an hour') });
});
