import { hash } from 'node:crypto';
import type { Audit } from '../audit/audit.ts';
import type { Chats } from '../chats/chats.ts';
import type { Transcript } from '../chats/transcript/transcript.ts';
import type { Actor } from '../contract/actor.ts';
import type { HostRevocation, HostStatus, HostUser } from '../contract/host.ts';
import type { ScheduleTarget } from '../contract/schedules.ts';
import type { Feed } from '../events/feed.ts';
import type { Approvals } from '../gate/approvals.ts';
import type { Tool } from '../gate/tool.ts';
import type { TurnContext } from '../gate/turn-context.ts';
import type { Database } from '../store/database.ts';
import { HostAccess } from './access.ts';
import { HostCommands } from './commands.ts';
import { HostSelections, type Subject } from './selections.ts';
import { HostStore } from './store.ts';

interface Parts {
  db: Database;
  feed: Feed;
  audit: Audit;
  chats: Chats;
  transcript: Transcript;
  approvals: Approvals;
  findSchedule: FindSchedule;
}

/** Schedules are on a higher floor, so they are passed in. */
export type FindSchedule = (id: string) => {
  revision: number;
  target_mark: string;
  choices: { name: string; prompt: string; target: ScheduleTarget };
};

/** Only the record of consent is loaded until an App is paired. */
export async function openHost({ db, feed, audit, chats, transcript, approvals, findSchedule }: Parts) {
  function subjectOf({ kind, id }: HostUser): Subject {
    if (kind === 'chat') {
      const { title, folder } = chats.row(id);
      return { name: title, mark: folder, covers: () => true };
    }
    const { revision, target_mark, choices } = findSchedule(id);
    const { name, prompt, target } = choices;
    const covers = ({ turnId, chatId }: TurnContext) =>
      transcript.promptOf(turnId).text === prompt &&
      (target.kind === 'chat' ? chatId === target.chat_id : chats.row(chatId).project_id === target.project_id);
    return { name, mark: hash('sha256', JSON.stringify([prompt, target, target_mark])), revision, covers };
  }

  const store = new HostStore(db, feed);
  const access = new HostAccess(store, audit);
  const selections = new HostSelections({ store, access, audit, subjectOf });
  const commands = new HostCommands({ store, access, selections, audit });

  let tools: Tool[] = [];
  async function loadTool(): Promise<void> {
    tools = [(await import('./tool.ts')).hostTool({ access, selections, commands })];
  }
  if (store.consent.paired) await loadTool();

  feed.on('host.changed', () => void commands.stopForbidden());
  feed.on('schedules.changed', () => selections.reconcile());
  feed.on('chat.deleted', ({ chat_id }) => store.deselect({ kind: 'chat', id: chat_id }));
  feed.on('chat.updated', ({ chat: { id } }) => store.selection({ kind: 'chat', id }) && selections.reconcile());

  return {
    access,
    selections,
    tools: () => tools,
    status: async (): Promise<HostStatus> => ({ ...(await access.status()), unconfirmed: commands.unconfirmed }),
    async pair(slug: string, actor: Actor): Promise<void> {
      await loadTool();
      access.pair(slug, actor);
    },
    revoke(actor: Actor): Promise<HostRevocation> {
      access.revoke(actor);
      for (const { id, kind } of approvals.list())
        if (kind === 'host') approvals.decide(id, { decision: 'deny' }, actor);
      return commands.stopForbidden();
    },
  };
}

export type Host = Awaited<ReturnType<typeof openHost>>;
