// Holds the ledger against the Bridge's record and against the world: files, processes and Home Assistant.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Chat, Turn } from '../../bridge/src/contract/chats.ts';
import type { HomeChange } from '../../bridge/src/contract/home-changes.ts';
import type { Item } from '../../bridge/src/contract/items.ts';
import { descendants, isRunning } from '../stack/processes.ts';
import { Client } from './client.ts';
import { textsIn } from './file-undo.ts';
import { count, linesOf, lookAt } from './home-change.ts';
import { insist, type Ledger, type Task } from './ledger.ts';
import { eventually } from './patience.ts';
import { LINGERING, MARKS_FILE } from './provider.ts';
import type { Rig } from './rig.ts';

export const folderOf = ({ bridge }: Rig, chat: Chat) => join(bridge.workspaces, basename(chat.workspace));

/** The run has a process namespace of its own, whose first process adopts every orphan. */
function strayProcesses({ bridge }: Rig): string[] {
  const ours = new Set([process.pid, ...descendants(process.pid).map(({ pid }) => pid)]);
  const all = descendants(1).filter(({ pid }) => isRunning(pid));
  const codexes = descendants(bridge.pid).filter(({ argv }) => argv[0]?.endsWith('/codex') && argv[1] === 'app-server');
  const stray = all.filter(({ pid, argv }) => !ours.has(pid) || argv.join(' ').includes(LINGERING));
  return [...stray, ...codexes.slice(1)].map(({ argv }) => argv.join(' ').slice(0, 300));
}

/** With the work done, nothing may be under way. */
export async function checkRest(rig: Rig, ledger: Ledger): Promise<void> {
  const { bridge } = rig;
  // A schedule may exist although its answer was lost.
  await eventually('stuck', 'every schedule to have had its run', async () => {
    const { items } = await bridge.get('/v1/schedules');
    return items.every(({ last_run }: { last_run?: Turn }) => last_run?.ended_at);
  });
  for (const { id } of ledger.chats) {
    const chat = await bridge.get<Chat>(`/v1/chats/${id}`);
    insist(chat.status === 'idle', 'stuck', 'A chat is not idle', chat);
  }
  const { items, seq } = await bridge.get('/v1/approvals');
  insist(items.length === 0, 'stuck', 'An approval outlived its turn', items);
  insist((await bridge.get('/v1/grants')).items.length === 0, 'consent', 'There is a grant that nobody gave');
  await eventually('recovery', 'the subscribers to catch up', () =>
    rig.subscribers.every(({ cursor = 0 }) => cursor >= seq),
  );
  await eventually('process', 'processes to end', () => strayProcesses(rig).length === 0).catch(() => {});
  insist(strayProcesses(rig).length === 0, 'process', 'These are left', strayProcesses(rig));
}

async function itemsOf(client: Client, chat: Chat): Promise<Item[]> {
  const items: Item[] = [];
  let cursor = '';
  do {
    const page = await client.get(`/v1/chats/${chat.id}/items${cursor && `?cursor=${cursor}`}`);
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

async function checkTask(client: Client, ledger: Ledger, task: Task, items: Item[], marks: string[]): Promise<void> {
  const { name, job, turn, scheduleId } = task;
  const prompts = items.filter(({ kind, text }) => kind === 'user' && text === name).length;
  insist(prompts <= 1, 'twice', `${name} is in its chat ${prompts} times`);
  insist(task.codexTurns.size <= 1, 'twice', `${name} reached the model in ${task.codexTurns.size} turns`);
  insist(prompts === 1 || (!turn && task.codexTurns.size === 0), 'lost', `${name} is not in its chat`);
  if (turn) {
    const now = await client.get<Turn>(`/v1/turns/${turn.id}`);
    insist(now.status === turn.status && now.text === turn.text, 'lost', `${name} has changed`, [turn, now]);
    const isAnswered = task.codexTurns.size === 1 && /done\.$/i.test(now.text);
    insist(now.status !== 'completed' || isAnswered, 'lost', `${name} is completed without its answer`, now);
    const isExplained = now.error && now.error.code !== 'internal_error';
    insist(now.status === 'completed' || isExplained, 'lost', `${name} ended with no clear reason`, now);
  }
  if (scheduleId) {
    const runs = (await client.get(`/v1/schedules/${scheduleId}/runs`)).items;
    insist(runs.length === 1, runs.length > 1 ? 'twice' : 'lost', `${name} should have one run`, runs);
    insist(runs[0].status !== 'completed' || task.codexTurns.size === 1, 'lost', `${name} never ran`, runs);
  }
  for (const mark of task.marks) {
    const times = count(marks, mark);
    task.leftMark ||= times > 0;
    insist(times <= 1, 'twice', `The ${job} of ${name} was carried out ${times} times`);
    insist(times === 1 || !task.reported.has(mark), 'lost', `The ${job} of ${name} was reported, but left no mark`);
    const isAllowed = job === 'command' || ledger.approved.has(mark);
    insist(times === 0 || isAllowed, 'consent', `The ${job} of ${name} was carried out unapproved`);
  }
}

/** Each prompt reaches the model with those of its chat that were answered before it. */
function checkContext({ tasks }: Ledger): void {
  for (const [at, { name, chat, context }] of tasks.entries()) {
    const answered = tasks.slice(0, at).filter((each) => each.chat === chat && each.turn?.status === 'completed');
    const forgotten = answered.map((each) => each.name).filter((earlier) => context && !context.includes(earlier));
    insist(forgotten.length === 0, 'lost', `${name} reached the model without these earlier turns`, forgotten);
  }
}

async function checkChanges({ ha, provider, homeMarks }: Rig, client: Client, ledger: Ledger): Promise<void> {
  await provider.home.checkGadget(ha);
  const seen = await lookAt(ha);
  for (const { alias, acknowledged } of ledger.saves) {
    const found = [count(seen.saved, `alias: ${alias}`), count(seen.loaded, alias)];
    const evidence = `${alias}, from Home Assistant's editor, is [saved, loaded] this often`;
    insist(Math.max(...found) <= 1, 'twice', evidence, found);
    insist(!acknowledged || found[0] === 1, 'lost', evidence, found);
  }
  for (const { id, mark, mayBe } of ledger.changes) {
    const { status, problem, calls } = await client.get<HomeChange>(`/v1/home/changes/${id}`);
    const traces = provider.home.tracesOf(mark, seen);
    const found = Object.values(traces).flat();
    const evidence = `The change ${mark} is ${status}, and its parts are found this often`;
    insist(Math.max(...found) <= 1, 'twice', evidence, traces);
    insist(Math.max(...found) === 0 || ledger.approved.has(mark), 'consent', evidence, traces);
    insist(count(found, status === 'applied' ? 1 : 0) === found.length, 'lost', evidence, [traces, problem]);
    const [call, times] = [calls?.[0]?.state, count(linesOf(homeMarks), mark)];
    const isTrue = call === 'unknown' || call === 'failed' || times === Number(call === 'ran');
    insist(isTrue, 'lost', `The call of ${mark} is ${call}, and was carried out ${times} times`);
    insist(
      times === 0 || status === 'applied' || status === 'undone',
      'consent',
      `${mark} is ${status}, but its call ran`,
    );
    insist(mayBe.includes(status), 'lost', `The change ${mark} is ${status}, not ${mayBe.join(' or ')}`, problem);
  }
}

function checkUploads(rig: Rig, { uploads }: Ledger): void {
  for (const { chat, name, content } of uploads) {
    const folder = folderOf(rig, chat);
    const extra = readdirSync(folder).filter((file) => !uploads.some((upload) => upload.name === file));
    insist(extra.length === 0, 'twice', 'Uploads left more files than were sent', extra);
    const file = join(folder, name);
    insist(existsSync(file) && readFileSync(file).equals(content), 'lost', `${name} is not as it was sent`);
  }
}

/** Holds at any time after the ledger's round, so the run asks again at its end. */
export async function checkLedger(rig: Rig, ledger: Ledger): Promise<void> {
  const client = new Client(rig, 'bridge');
  const items = (await Promise.all(ledger.chats.map((chat) => itemsOf(client, chat)))).flat();
  const running = items.filter(({ status }) => status === 'running');
  insist(running.length === 0, 'stuck', 'An item is still running', running);
  for (const [id, shown] of ledger.shown) {
    if (!ledger.chats.some((chat) => chat.id === shown.chat_id)) continue;
    const item = items.find((each) => each.id === id);
    insist(item?.text.startsWith(shown.text), 'lost', 'An item that was shown is not kept', { shown, item });
  }
  for (const [id, status] of ledger.endings) {
    const turn = await client.get<Turn>(`/v1/turns/${id}`);
    insist(turn.status === status, 'lost', `A turn was announced as ${status}`, turn);
  }
  const marks = [rig.homeMarks, ...ledger.chats.map((chat) => join(folderOf(rig, chat), MARKS_FILE))].flatMap(linesOf);
  for (const task of ledger.tasks) await checkTask(client, ledger, task, items, marks);
  checkContext(ledger);
  await checkChanges(rig, client, ledger);
  checkUploads(rig, ledger);
  for (const [folder, texts] of ledger.drafts) {
    insist(isDeepStrictEqual(textsIn(folder), texts), 'lost', 'Files changed after an undo or a redo', [...texts]);
  }
}
