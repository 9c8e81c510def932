// The work that faults interrupt. Each function does one job to its end, retrying only as a client safely can.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Approval } from '../../bridge/src/contract/approvals.ts';
import type { Chat, Turn } from '../../bridge/src/contract/chats.ts';
import type { HomeChangeSummary } from '../../bridge/src/contract/home-changes.ts';
import type { ScheduleRun } from '../../bridge/src/contract/schedules.ts';
import type { Client } from './client.ts';
import type { Dice } from './dice.ts';
import { type Change, cues, insist, type Job, type Ledger, type Task } from './ledger.ts';
import { eventually } from './patience.ts';
import { MARK, type Provider } from './provider.ts';
import type { Rig } from './rig.ts';

const CHUNK_BYTES = 100_000;
/** Keeps the waiting people from taking the processor. */
export const GLANCE_MS = 150;

export interface Person {
  client: Client;
  dice: Dice;
  ledger: Ledger;
  provider: Provider;
  chat: Chat;
  workspace: string;
  ha: Rig['ha'];
  /** Whether the round's faults are still going on. */
  isFaulty(): boolean;
}

export async function send({ client, ledger, provider, chat }: Person, job: Job): Promise<Task & { turn: Turn }> {
  const task = provider.newTask({ job, chat, codeMode: chat.model === null });
  ledger.tasks.push(task);
  cues.emit('message');
  const message = { text: task.name, idempotency_key: task.name };
  return Object.assign(task, { turn: await client.persist<Turn>('POST', `/v1/chats/${chat.id}/turns`, message) });
}

/** A frozen Codex makes the guardian late, and the person is then asked whether to send the message anyway. */
async function sendUnrated(client: Client, turn: Turn): Promise<void> {
  const { items } = await client.get<{ items: Approval[] }>('/v1/approvals');
  for (const { id, hash } of items.filter(({ kind, turn_id }) => kind === 'message' && turn_id === turn.id)) {
    await client.ask('POST', `/v1/approvals/${id}`, { decision: 'approve', hash });
  }
}

export async function follow({ client }: Person, task: Task & { turn: Turn }, meanwhile?: () => Promise<void>) {
  await eventually('stuck', `the turn of ${task.name} (${task.job}) to end`, async () => {
    await sleep(GLANCE_MS);
    task.turn = await client.get(`/v1/turns/${task.turn.id}`);
    if (task.turn.status === 'waiting') {
      await sendUnrated(client, task.turn);
      await meanwhile?.();
    }
    // A failure of the turn before it holds it back.
    if (task.turn.status === 'queued') await client.ask('POST', `/v1/chats/${task.turn.chat_id}/queue/resume`, {});
    return task.turn.ended_at;
  }).catch((error) => {
    error.message += `. It is ${task.turn.status}`;
    throw error;
  });
  return task.turn;
}

export const talk = async (person: Person) => follow(person, await send(person, 'talk'));

/** The second message waits in the queue. */
export async function talkAndRun(person: Person): Promise<void> {
  const tasks = [await send(person, 'talk'), await send(person, 'command')];
  for (const task of tasks) await follow(person, task);
}

/** Approves, denies, or leaves the question open for a fault to find. */
export async function consent(person: Person, job: 'asked_command' | 'action'): Promise<void> {
  const { client, dice, ledger } = person;
  const stance = dice.pick(['approve', 'approve', 'deny', 'dither']);
  const task = await send(person, job);
  let glances = 0;
  await follow(person, task, async () => {
    if (stance === 'dither' && person.isFaulty() && glances++ < 15) return;
    const { items } = await client.get<{ items: Approval[] }>('/v1/approvals');
    for (const { id, hash, detail } of items.filter(({ turn_id }) => turn_id === task.turn.id)) {
      const decision = stance === 'approve' ? stance : 'deny';
      if (decision === 'approve') ledger.approved.add(detail.text.match(MARK)?.[0] ?? '');
      cues.emit('approval');
      // Twice, as an impatient finger does.
      await Promise.all([1, 2].map(() => client.ask('POST', `/v1/approvals/${id}`, { decision, hash })));
    }
  });
}

/** Sends a decision or an Undo once, and waits until the change is at rest. */
async function move({ client }: Person, change: Change, path: string, body: object, goal: string) {
  const { status, body: answer } = await client.ask('POST', path, body);
  // The editor only reformats a change's automations.
  const isMisjudged = ['edited_since', 'stale'].includes(answer?.error?.code ?? answer?.problem?.code);
  insist(!isMisjudged, 'recovery', `The change ${change.mark} was taken for edited`, answer);
  change.mayBe = status === 200 ? [goal] : [...change.mayBe, goal, ...(goal === 'applied' ? ['failed'] : [])];
  return eventually('stuck', `the change ${change.mark} to come to rest`, async () => {
    const { status, calls = [] } = await client.get<HomeChangeSummary>(`/v1/home/changes/${change.id}`);
    const isCalling = status === 'applied' && calls.some(({ state }) => state === 'waiting' || state === 'running');
    return status !== 'applying' && status !== 'undoing' && !isCalling && status;
  });
}

export async function changeHome(person: Person): Promise<void> {
  const { client, dice, ledger, chat, provider, ha } = person;
  await provider.home.checkGadget(ha);
  const task = await send(person, 'change');
  const { id: turnId } = await follow(person, task);
  // A run in which every proposal is refused would prove nothing.
  insist(!task.answer?.includes('changes['), 'recovery', 'A sound proposal was refused', task.answer);
  const { items } = await client.get<{ items: HomeChangeSummary[] }>(`/v1/home/changes?chat_id=${chat.id}`);
  for (const { id, summary: mark } of items.filter(({ turn_id }) => turn_id === turnId)) {
    const change = { id, mark, mayBe: ['pending'] };
    ledger.changes.push(change);
    const decision = dice.pick(['approve', 'approve', 'approve', 'deny']);
    const goal = decision === 'approve' ? 'applied' : 'denied';
    if (decision === 'approve') ledger.approved.add(mark);
    const status = await eventually('recovery', `the change ${mark} to be decided`, async () => {
      await sleep(GLANCE_MS);
      if (decision === 'approve') cues.emit('change');
      const status = await move(person, change, `/v1/approvals/${id}`, { decision }, goal);
      return status !== 'pending' && status;
    });
    if (status !== 'applied') continue;
    const isKept = dice.below(3) === 0;
    if (!isKept) for (const cue of ['undo', 'home_undo'] as const) cues.emit(cue);
    if (isKept || (await move(person, change, `/v1/home/changes/${id}/undo`, {}, 'undone')) === 'applied') {
      provider.home.stays(mark);
    }
  }
}

export async function upload({ client, dice, ledger, chat }: Person): Promise<void> {
  const content = randomBytes(1 + dice.below(3 * CHUNK_BYTES));
  const name = `upload-${ledger.uploads.length}.bin`;
  const { id } = await client.persist('POST', '/v1/uploads', { name, size: content.length });
  let acknowledged = 0;
  await eventually('recovery', `${name} to arrive`, async () => {
    await sleep(2 * GLANCE_MS);
    const { offset } = await client.get(`/v1/uploads/${id}`);
    insist(offset >= acknowledged, 'lost', `${name} went back from byte ${acknowledged} to ${offset}`);
    if (offset === content.length) return true;
    cues.emit('chunk');
    const chunk = content.subarray(offset, offset + CHUNK_BYTES);
    const { status, body } = await client.ask('PUT', `/v1/uploads/${id}?offset=${offset}`, chunk);
    if (status === 200) acknowledged = body.offset;
    return false;
  });
  cues.emit('placement');
  await client.persist('POST', `/v1/chats/${chat.id}/files`, { upload_id: id });
  ledger.uploads.push({ chat, name, content });
}

/** A one-off, which Home Assistant's own clock has to claim. */
export async function schedule({ client, ledger, provider, chat }: Person): Promise<void> {
  const task = provider.newTask({ job: 'command', chat, codeMode: chat.model === null });
  const due = Math.ceil(Date.now() / 1000 + 1) * 1000;
  const { status, body } = await client.ask('POST', '/v1/schedules', {
    name: task.name,
    prompt: task.name,
    timing: { start: new Date(due).toISOString().slice(0, 19), time_zone: 'UTC' },
    target: { kind: 'chat', chat_id: chat.id },
  });
  ledger.tasks.push(task);
  await sleep(Math.max(0, due - Date.now()));
  if (status !== 200) return;
  task.scheduleId = body.id;
  cues.emit('run');
  await eventually('stuck', `the run of ${task.name} to end`, async () => {
    await sleep(GLANCE_MS);
    return (await client.get<{ items: ScheduleRun[] }>(`/v1/schedules/${body.id}/runs`)).items[0]?.ended_at;
  });
}
