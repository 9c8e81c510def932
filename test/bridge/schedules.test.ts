import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { call, exec, fail, hold, say } from '../../dev/service/model.ts';
import { startBridge } from '../../dev/stack/bridge.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeWithClock, MINUTE, scheduleCalls } from '../stack/schedules.ts';
import { hotBackup, restoreBackup } from '../stack/supervisor-backup.ts';

const { model, bridge, clock, create, fresh, runsOf, ended, start, runNow } = await bridgeWithClock();

const inbox = async (name: string): Promise<string[]> =>
  (await bridge.get('/v1/inbox')).items.flatMap(({ title }: { title: string }) =>
    title.startsWith(name) ? title : [],
  );
const refusal = async (method: string, path: string, body?: object) =>
  (await bridge.request(method, `/v1/schedules${path}`, body)).body.error?.code;
const approval = () => until('an approval', async () => (await bridge.get('/v1/approvals')).items[0]);
const inChat = async (choices = {}) => {
  const chat = await bridge.newChat({ model: 'gpt-5.5', ...choices });
  return { chat, target: { kind: 'chat', chat_id: chat.id } };
};
const note = () => call('memory_save', { text: `Fact ${randomUUID()}` }, 'mcp__tools');

test('the preview gives times with offsets and the rule in words', async () => {
  const asked = { rrule: 'rrule:freq=daily', start: '2020-03-28T02:30:00', time_zone: 'Europe/Berlin', count: 2 };
  expect(await bridge.post('/v1/schedules/preview', asked)).toEqual({
    times: ['2020-03-28T02:30:00+01:00', '2020-03-29T03:00:00+02:00'],
    description: 'Every day at 02:30',
    time_zone: 'Europe/Berlin',
  });
  const { times } = await bridge.post('/v1/schedules/preview', { ...asked, upcoming: true });
  expect(Date.parse(times[0])).toBeGreaterThan(Date.now());
  expect(await refusal('POST', '/preview', { ...asked, rrule: 'FREQ=SECONDLY' })).toBe('rule_too_frequent');
});

test('what cannot run is refused, and a refused edit changes nothing', async () => {
  const good = { name: 'A', prompt: 'B', timing: { start: '2100-01-01T07:00' } };
  const tried = (more: object) => refusal('POST', '', { ...good, ...more });
  expect(await tried({ timing: { start: '2020-01-01T07:00' } })).toBe('schedule_in_past');
  expect(await tried({ target: { kind: 'chat', chat_id: 'none' } })).toBe('not_found');
  expect(await tried({ grants: ['everything:ever'] })).toBe('unknown_grant');
  expect(await tried({ tool_policy: { deny: ['shel'] } })).toBe('unknown_tool');
  expect(await tried({ condition: 'state: [' })).toBe('invalid_condition');
  expect((await bridge.get('/v1/schedules')).items).toEqual([]);

  const { id } = await create({ grants: ['memory:notes'] });
  const edited = await bridge.patch(`/v1/schedules/${id}`, { revision: 1, catch_up: true });
  expect(await refusal('PATCH', `/${id}`, { revision: 1, name: 'Late' })).toBe('revision_conflict');
  expect(await refusal('PATCH', `/${id}`, { revision: 2, name: 'Bad', grants: ['no'] })).toBe('unknown_grant');
  expect(await fresh({ id })).toEqual(edited);
  await bridge.delete(`/v1/schedules/${id}`);
  expect((await bridge.get('/v1/grants')).items).toEqual([]);
});

test('a run gets a new chat in its project, and its headline waits in the inbox', async () => {
  const project = await bridge.post('/v1/projects', { name: 'Garden' });
  const schedule = await create({ name: 'Watering', target: { kind: 'new_chat', project_id: project.id } });
  model.when(schedule.prompt, [say('Looking'), say('## The **beds** are dry\n\nWater them.')]);
  const run = await runNow(schedule);
  expect(run).toMatchObject({ status: 'completed', headline: 'The beds are dry', unread: true });
  expect(await bridge.get(`/v1/chats/${run.chat_id}`)).toMatchObject({ title: 'Watering', project_id: project.id });
  expect(await inbox('Watering')).toEqual(['Watering: The beds are dry']);
  expect((await bridge.get('/v1/budget')).sources).toMatchObject([{ kind: 'schedule', name: 'Watering', turns: 1 }]);
  await bridge.post(`/v1/schedule-runs/${run.id}/dismiss`);
  expect(await inbox('Watering')).toEqual([]);
});

test("a run inherits no chat's grant, is denied on time-out, and names the grant that it lacked", async () => {
  const { chat, target } = await inChat();
  await bridge.post('/v1/grants', { scope: { kind: 'chat', id: chat.id }, key: 'memory:notes' });
  const schedule = await create({ target });
  model.when(schedule.prompt, [note()], [say('Refused')], [note()], [say('Saved')]);
  clock.hurry(10 * MINUTE);
  const { lacked } = await runNow(schedule);
  expect(lacked).toEqual([{ key: 'memory:notes', label: 'Change the notes about the home' }]);
  expect(model.requestsFor(schedule.prompt).at(-1)?.outputs[0]).toContain('Nobody answered in time');
  expect((await bridge.get('/v1/notes')).items).toEqual([]);

  await bridge.post('/v1/grants', { scope: { kind: 'schedule', id: schedule.id }, key: 'memory:notes' });
  expect(await runNow(schedule)).toMatchObject({ headline: 'Saved', lacked: [] });
  expect((await bridge.get('/v1/notes')).items).toHaveLength(1);
  clock.hurry();
});

test.each([{ mode: 'read' }, { tool_policy: { deny: ['shell'] } }])('%j narrows the chat', async (narrower) => {
  const { chat, target } = await inChat();
  const schedule = await create({ target, ...narrower });
  model.when(schedule.prompt, [exec('touch made')], [say('Tried')]);
  expect((await runNow(schedule)).headline).toBe('Tried');
  expect(existsSync(join(chat.workspace, 'made'))).toBe(false);
});

test('overlap and capacity are skips, and deleting a schedule stops its run', async () => {
  const { target } = await inChat();
  const schedules = await Promise.all(Array.from({ length: 11 }, () => create({ target })));
  const [first, last] = [schedules[0], schedules[10]];
  model.when(first.prompt, [hold(), say('Never')]);
  const runs = [];
  for (const schedule of schedules.slice(0, 10)) runs.push(await start(schedule));
  expect(await start(first)).toMatchObject({ status: 'skipped', problem: { code: 'overlap' } });
  expect(await start(last)).toMatchObject({ status: 'skipped', problem: { code: 'capacity' } });
  for (const { id } of schedules.toReversed()) await bridge.delete(`/v1/schedules/${id}`);
  for (const { turn_id } of runs) expect((await bridge.get(`/v1/turns/${turn_id}`)).status).toBe('stopped');
});

test('the budget and a sign-out skip with no model request and one notice each, and history is bounded', async () => {
  const schedule = await create({ name: 'Thrifty' });
  const { usage } = model.account;
  model.account.usage = [{ percent: 75, minutes: 300 }];
  for (const _ of [1, 2]) expect((await runNow(schedule)).problem?.code).toBe('usage_limit');
  model.account.usage = usage;
  await bridge.post('/v1/account/logout');
  for (let count = 0; count < 110; count++) expect((await start(schedule)).problem?.code).toBe('signed_out');
  await bridge.signIn();
  expect(model.requestsFor(schedule.prompt)).toEqual([]);
  expect(await inbox('Thrifty')).toHaveLength(2);
  expect((await bridge.get(`/v1/schedules/${schedule.id}/runs?limit=200`)).items).toHaveLength(102);
  expect((await runNow(schedule)).status).toBe('completed');
});

test("old runs' chats go, unless someone has pinned, continued or scheduled them", async () => {
  const schedule = await create();
  const chats: string[] = [];
  for (let count = 0; count < 4; count++) chats.push((await runNow(schedule)).chat_id ?? '');
  const [pinned, continued = '', chat_id] = chats;
  await bridge.patch(`/v1/chats/${pinned}`, { pinned: true });
  await bridge.runTurn({ id: continued }, 'And then?');
  await create({ target: { kind: 'chat', chat_id } });
  using db = new DatabaseSync(join(bridge.data, 'bridge.sqlite'), { timeout: 5000 });
  const note = db.prepare('INSERT INTO schedule_chats (schedule_id, chat_id) VALUES (?, ?)');
  for (let count = 0; count < 99; count++) {
    const { id } = await bridge.newChat();
    note.run(schedule.id, id);
    if (count === 0) chats.push(id);
  }
  await runNow(schedule);
  const statuses = () => Promise.all(chats.map(async (id) => (await bridge.request('GET', `/v1/chats/${id}`)).status));
  await expect.poll(statuses).toEqual([200, 200, 200, 404, 200]);
});

test('without a sandbox, a run is skipped', async () => {
  const broken = await startBridge({ model, env: { PATH: '/nowhere' } });
  onTestFinished(() => broken.stop());
  const calls = scheduleCalls(broken);
  expect(await calls.runNow(await calls.create())).toMatchObject({ status: 'skipped', problem: { code: 'sandbox' } });
});

test('the time limit stops a run, and the third failure in a row pauses with one notice', async () => {
  const schedule = await create({ name: 'Flaky', time_limit_minutes: 7 });
  clock.hurry(7 * MINUTE);
  onTestFinished(model.always(schedule.prompt, [fail('invalid_prompt', 'No')]));
  expect(await runNow(schedule)).toMatchObject({ status: 'failed', problem: { code: 'time_limit' } });
  clock.hurry();
  await runNow(schedule);
  expect((await fresh(schedule)).paused).toBeNull();
  await runNow(schedule);
  expect(await fresh(schedule)).toMatchObject({ paused: 'failures', next_at: null });
  expect((await inbox('Flaky')).filter((title) => title.includes('Paused after 3 failures'))).toHaveLength(1);
  expect(await bridge.post(`/v1/schedules/${schedule.id}/resume`)).toMatchObject({ next_at: schedule.next_at });
});

test('a changed or missing target blocks the run until a target is saved', async () => {
  const { chat, target } = await inChat();
  const schedule = await create({ target });
  await bridge.patch(`/v1/chats/${chat.id}`, { project_id: (await bridge.post('/v1/projects', { name: 'Else' })).id });
  expect(await fresh(schedule)).toMatchObject({ paused: 'target', next_at: null, last_run: { unread: true } });
  expect(await runNow(schedule)).toMatchObject({ status: 'blocked', problem: { code: 'target_changed' } });
  expect(await refusal('POST', `/${schedule.id}/resume`)).toBe('target_changed');
  const { revision } = await fresh(schedule);
  expect(await bridge.patch(`/v1/schedules/${schedule.id}`, { revision, target })).toMatchObject({ paused: null });
  expect((await runNow(schedule)).status).toBe('completed');
  await bridge.delete(`/v1/chats/${chat.id}`);
  expect(await runNow(schedule)).toMatchObject({ status: 'blocked', problem: { code: 'target_missing' } });
  expect((await runsOf(schedule)).map(({ chat_id }) => chat_id)).toEqual([null, null, null, null]);
});

test('deleting a chat or project pauses its schedules at once, and Resume all does not bring them back', async () => {
  const project_id = (await bridge.post('/v1/projects', { name: 'Doomed' })).id;
  const [alone, inside, held] = [await inChat(), await inChat({ project_id }), await inChat()];
  const targets = [alone.target, inside.target, { kind: 'new_chat', project_id }, held.target];
  const schedules = await Promise.all(targets.map((target) => create({ target })));
  const pauses = async () => (await Promise.all(schedules.map(fresh))).map(({ paused }) => paused);
  await bridge.delete(`/v1/chats/${alone.chat.id}`);
  expect(await pauses()).toEqual(['target', null, null, null]);
  await bridge.delete(`/v1/projects/${project_id}?chats=delete`);
  expect(await pauses()).toEqual(['target', 'target', 'target', null]);

  await bridge.post('/v1/schedules/pause-all');
  await bridge.delete(`/v1/chats/${held.chat.id}`);
  const { id, revision } = await fresh(schedules[0]);
  const moved = await bridge.patch(`/v1/schedules/${id}`, { revision, target: { kind: 'new_chat' } });
  expect(moved).toMatchObject({ paused: 'all', next_at: null });
  await bridge.post('/v1/schedules/resume-all');
  expect(await pauses()).toEqual([null, 'target', 'target', 'target']);
});

test('Codex proposes a schedule, which exists only once it is approved', async () => {
  const { chat } = await inChat();
  const proposal = { name: 'Bins', prompt: 'Which bin?', start: '2100-01-01T19:00', rrule: 'FREQ=WEEKLY;BYDAY=SU' };
  const propose = call('schedule_propose', proposal, 'mcp__tools');
  const made = async () =>
    (await bridge.get('/v1/schedules')).items.filter(({ name }: typeof proposal) => name === 'Bins');
  for (const decision of ['deny', 'approve']) {
    model.when(`Remind me, ${decision}`, [propose], [say('Done')]);
    const turn = await bridge.send(chat, `Remind me, ${decision}`);
    const { id, kind, reasons, detail } = await approval();
    expect([kind, detail.text]).toEqual(['schedule', 'Bins\n\nWhich bin?']);
    expect(reasons[0]).toBe('Every week on Sunday at 19:00 (UTC). First on 2100-01-03 at 19:00.');
    expect(await made()).toEqual([]);
    await bridge.post(`/v1/approvals/${id}`, { decision });
    await bridge.waitForTurn(turn, 'completed');
  }
  expect(await made()).toMatchObject([{ prompt: 'Which bin?', grants: [], next_at: '2100-01-03T19:00:00.000Z' }]);

  const unattended = await create({ target: (await inChat()).target });
  model.when(unattended.prompt, [propose], [say('Tried')]);
  expect((await runNow(unattended)).headline).toBe('Tried');
  expect(await made()).toHaveLength(1);
});

test('resume all undoes only pause all, and the calendar follows', async () => {
  const timing = { start: '2090-01-01T07:00', rrule: 'FREQ=DAILY' };
  const [kept, rested] = [await create({ timing }), await create({ timing })];
  const calendar = async () =>
    (await bridge.get('/v1/schedules/occurrences?from=2090-01-02T07:10:00Z&to=2090-01-03T07:00:00Z')).items;
  await bridge.post(`/v1/schedules/${rested.id}/pause`);
  await bridge.post('/v1/schedules/pause-all');
  expect(await calendar()).toEqual([]);
  await bridge.post('/v1/schedules/resume-all');
  expect(await calendar()).toEqual([
    { schedule_id: kept.id, name: 'Rounds', start: '2090-01-02T07:00:00.000Z', end: '2090-01-02T07:15:00.000Z' },
  ]);
});

test('a restore pauses everything until it is reviewed', async () => {
  const schedule = await create();
  const running = await create();
  const gap = hold();
  model.when(running.prompt, [gap, say('Done')]);
  const run = await start(running);
  await gap.reached;
  await restoreBackup(bridge, await hotBackup(bridge));
  expect((await ended(run)).status).toBe('failed');
  await bridge.post('/v1/schedules/resume-all');
  expect((await bridge.get('/v1/schedules')).items.filter(({ paused }: typeof schedule) => !paused)).toEqual([]);
  for (const action of ['run', 'resume'])
    expect(await refusal('POST', `/${schedule.id}/${action}`)).toBe('restore_unreviewed');
  await bridge.post('/v1/restore/review', { decisions: { schedules: 'resume', grants: 'discard' } });
  expect(await fresh(schedule)).toMatchObject({ paused: null, next_at: schedule.next_at });
});
