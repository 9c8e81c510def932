// Every combination of the steps of consent, taken through the Bridge's own routes.
import { randomUUID } from 'node:crypto';
import { afterAll, expect, test } from 'vitest';
import { call, say } from '../../dev/service/model.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { HOST_NAME, TestHost } from '../stack/host.ts';
import { hostConsent } from '../stack/host-consent.ts';
import { scheduleCalls } from '../stack/schedules.ts';
import { startSupervisor } from '../stack/supervisor.ts';

const supervisor = await startSupervisor();
const host = new TestHost(supervisor);
afterAll(() => Promise.all([host.stop(), supervisor.stop()]));
await host.start();
const { model, bridge } = await bridgeForFile();
const consent = hostConsent(bridge);
const schedules = scheduleCalls(bridge);
await consent.offer(host.announced);
const project = await bridge.post('/v1/projects', { name: 'Elsewhere' });

const STEPS = ['paired', 'acknowledged', 'selected', 'unattended', 'changed', 'revoked'];
const COMBINATIONS = Array.from({ length: 2 ** STEPS.length }, (_, bits) => {
  const taken = STEPS.filter((_, at) => bits & (1 << at));
  return [taken.join(', ') || 'nothing', Object.fromEntries(taken.map((step) => [step, true]))];
});

const codeOf = async (path, body) => (await bridge.request('POST', path, body)).body.error?.code;
const selectionOf = ({ id, revision }) => ({ kind: 'schedule', id, revision, unattended: true });
const edit = async (schedule, changes) =>
  bridge.patch(`/v1/schedules/${schedule.id}`, { revision: (await schedules.fresh(schedule)).revision, ...changes });

async function attendedWork(prompt) {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  return {
    selection: { kind: 'chat', id: chat.id, asks: 'risky' },
    change: () => bridge.patch(`/v1/chats/${chat.id}`, { project_id: project.id }),
    run: () => bridge.runTurn(chat, prompt).then(({ error }) => error),
  };
}

async function unattendedWork(prompt) {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const schedule = await schedules.create({ prompt, target: { kind: 'chat', chat_id: chat.id } });
  return {
    chat,
    schedule,
    selection: selectionOf(schedule),
    change: () => edit(schedule, { prompt: `${prompt} And more.` }),
    run: () => schedules.runNow(schedule).then(({ problem }) => problem),
  };
}

/** Gives the work, and what came of an attempt to use the host in it. */
async function prepare(make) {
  const prompt = `Task ${randomUUID()}`;
  model.when(prompt, [call('host_command', { command: 'uname -n' }, 'mcp__tools')], [say('Done')]);
  const work = await make(prompt);
  async function attempt() {
    const problem = await work.run();
    const output = model.requestsFor(prompt).at(-1)?.outputs.at(-1);
    if (output === undefined) return `never started: ${problem?.code}`;
    if (output.includes(HOST_NAME)) return 'ran on the host';
    return /unsupported|no such tool/.test(output) ? 'had no host tool' : output;
  }
  return { ...work, attempt };
}

test.each(COMBINATIONS)('%s', async (_, { paired, acknowledged, selected, unattended, changed, revoked }) => {
  await bridge.delete('/v1/host/pairing');
  const work = await prepare(unattended ? unattendedWork : attendedWork);
  const unpaired = paired ? undefined : 'host_not_paired';
  const missing = unpaired ?? (acknowledged ? undefined : 'host_not_acknowledged');

  if (paired) await consent.pair();
  const warning_id = (await bridge.get('/v1/host')).warning?.id ?? 'guessed';
  if (acknowledged) expect(await codeOf('/v1/host/grant', { warning_id })).toBe(unpaired);
  if (selected) expect(await codeOf('/v1/host/selections', work.selection)).toBe(missing);
  if (changed) await work.change();
  if (revoked) await consent.revoke();

  const lapse = revoked ? 'host_revoked' : changed && `host_${work.selection.kind}_changed`;
  const ifSelected = lapse ? `never started: ${lapse}` : 'ran on the host';
  expect(await work.attempt()).toBe(selected && !missing ? ifSelected : 'had no host tool');
  expect((await bridge.get('/v1/capabilities')).host.available).toBe(!missing && !revoked);
});

async function allowedSchedule() {
  await consent.pair();
  await consent.acknowledge();
  return prepare(unattendedWork);
}

test('a schedule needs its own acknowledgement, of the revision that was shown', async () => {
  const { chat, selection, attempt } = await allowedSchedule();
  await consent.select(chat, 'risky');
  for (const unattended of [false, undefined]) {
    expect(await codeOf('/v1/host/selections', { ...selection, unattended })).toBe('invalid_request');
  }
  expect(await codeOf('/v1/host/selections', { ...selection, revision: 0 })).toBe('revision_conflict');
  expect(await attempt()).toBe('had no host tool');
});

test('it outlives a new name, lapses for good with a new target, and goes with the schedule', async () => {
  const { schedule, selection, attempt } = await allowedSchedule();
  const stored = async () => (await bridge.get('/v1/host/selections')).items.find(({ id }) => id === schedule.id);
  await bridge.post('/v1/host/selections', selection);
  await edit(schedule, { name: 'Renamed' });
  expect(await stored()).toMatchObject({ name: 'Renamed', problem: null });
  await edit(schedule, { target: { kind: 'new_chat' } });
  await edit(schedule, { target: schedule.target });
  expect(await attempt()).toBe('never started: host_schedule_changed');
  await bridge.delete(`/v1/schedules/${schedule.id}`);
  expect(await stored()).toBeUndefined();
});
