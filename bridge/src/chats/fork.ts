import { randomUUID } from 'node:crypto';
import type { SQLInputValue } from 'node:sqlite';
import type { ChatGptAccount } from '../account/account.ts';
import type { Audit } from '../audit/audit.ts';
import type { Threads } from '../codex/threads.ts';
import type { Actor } from '../contract/actor.ts';
import type { Chat } from '../contract/chats.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Gate } from '../gate/gate.ts';
import type { Grants } from '../gate/grants.ts';
import type { Backlog } from '../gate/guardian/backlog.ts';
import type { Database } from '../store/database.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import type { ChatFiles } from './chat-files.ts';
import { type ChatRow, type Chats, NEXT_RECENCY } from './chats.ts';
import type { Removal } from './removal.ts';
import type { Transcript } from './transcript/transcript.ts';
import { CONTEXT_LOST, OTHER_ACCOUNT } from './turn/remind.ts';

export interface ForkParts {
  db: Database;
  account: ChatGptAccount;
  audit: Audit;
  chats: Chats;
  chatFiles: ChatFiles;
  gate: Gate;
  grants: Grants;
  backlog: Backlog;
  removal: Removal;
  threads: Threads;
  transcript: Transcript;
  workspaces: Workspaces;
}

type Row = Record<string, SQLInputValue>;

function insert(db: Database, table: 'chats' | 'turns' | 'items', row: Row): void {
  const columns = Object.keys(row);
  db.run(`INSERT INTO ${table} (${columns}) VALUES (${columns.map((name) => `:${name}`)})`, row);
}

/** Returns the id of the last turn. */
function copyHistory(db: Database, source: ChatRow, chat_id: string, thread: string | null): string | undefined {
  const turnIds = new Map<unknown, string>();
  const of = { id: source.id };
  for (const turn of db.all<Row>(
    'SELECT * FROM turns WHERE chat_id = :id AND ended_at IS NOT NULL ORDER BY position',
    of,
  )) {
    const id = randomUUID();
    turnIds.set(turn.id, id);
    // No thread belongs to two chats, or deleting one would take it from the other.
    const thread_id = turn.thread_id === source.thread_id ? thread : null;
    insert(db, 'turns', { ...turn, position: null, id, chat_id, thread_id, idempotency_key: null });
  }
  // A turn is undone in the chat where it ran.
  const itemsSql = "SELECT * FROM items WHERE chat_id = :id AND kind != 'changes' ORDER BY position";
  for (const item of db.all<Row>(itemsSql, of)) {
    const turn_id = turnIds.get(item.turn_id);
    // A held message stays behind, or it could be sent twice.
    if (turn_id) insert(db, 'items', { ...item, position: null, id: randomUUID(), chat_id, turn_id });
  }
  return [...turnIds.values()].at(-1);
}

async function forkThread({ account, gate, threads, workspaces }: ForkParts, source: ChatRow, id: string) {
  if (!source.thread_id) return { thread: null };
  if ((await account.require()).key !== source.thread_account) return { thread: null, problem: OTHER_ACCOUNT };
  const thread = await threads.fork(source.thread_id, {
    workspace: workspaces.open(source.folder),
    scratch: workspaces.scratchOf(id),
    capability: gate.capabilityOf(id),
  });
  return thread ? { thread } : { thread: null, problem: CONTEXT_LOST };
}

/** A second chat with the same history, choices and workspace. A flag goes with the history; grants do not. */
export async function forkChat(parts: ForkParts, sourceId: string, actor: Actor): Promise<Chat> {
  const { db, audit, chats, grants, removal, transcript } = parts;
  const before = chats.idleRow(sourceId);
  const id = randomUUID();
  audit.record({ actor, chat_id: id, action: 'chat.fork', subject: `from chat ${sourceId}` });
  const { thread, problem } = await forkThread(parts, before, id);
  try {
    db.transaction(() => {
      const source = chats.idleRow(sourceId);
      if (source.recency !== before.recency) {
        throw new Refusal(409, 'chat_changed', 'The chat got a new message meanwhile. Try again.');
      }
      const now = new Date().toISOString();
      insert(db, 'chats', {
        ...source,
        ...db.get<Row>(`SELECT ${NEXT_RECENCY} AS recency`),
        id,
        title: source.title && `${source.title.replace(/ \(copy\)$/, '')} (copy)`,
        thread_id: thread,
        thread_instructions: thread && source.thread_instructions,
        pinned: 0,
        archived: 0,
        created_at: now,
        updated_at: now,
      });
      const lastTurn = copyHistory(db, source, id, thread);
      if (problem && lastTurn) transcript.notice({ id: lastTurn, chat_id: id }, 'warning', problem);
      if (grants.isFlagged(sourceId) || parts.backlog.has(sourceId)) grants.flag(id);
      parts.chatFiles.copyImages(sourceId, id);
    });
  } catch (error) {
    if (thread) removal.discardThread(thread);
    throw error;
  }
  return chats.announce(id);
}
