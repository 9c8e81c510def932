import { hash } from 'node:crypto';
import type { ChatGptAccount } from '../../account/account.ts';
import type { Models } from '../../account/models.ts';
import type { ProviderTools } from '../../account/provider-tools.ts';
import type { Thread } from '../../codex/thread.ts';
import type { Threads } from '../../codex/threads.ts';
import type { Catalogue } from '../../gate/catalogue.ts';
import type { Gate } from '../../gate/gate.ts';
import { hasPerson } from '../../gate/turn-context.ts';
import type { ActiveTurn } from './active-turn.ts';
import type { Briefing } from './brief.ts';

interface Parts {
  account: ChatGptAccount;
  models: Models;
  providerTools: ProviderTools;
  catalogue: Catalogue;
  gate: Gate;
  threads: Threads;
}

/** Starts or resumes the chat's thread, which is the turn's until `release`. */
export type OpenThread = (turn: ActiveTurn, briefing: Briefing) => Promise<{ thread: Thread; release(): void }>;

export function openThreadStep({ account, models, providerTools, catalogue, gate, threads }: Parts): OpenThread {
  return async ({ chat, context, accountKey, scratch }, { instructions, skillsOff }) => {
    const { model } = await models.settle(chat);
    const setting = {
      workspace: context.workspace,
      scratch: scratch(),
      instructions,
      toolset: hash('sha256', JSON.stringify(catalogue.offeredTo(context))),
      builtIns: catalogue.builtInsFor(context, await providerTools.read(account.current.plan)),
      skillsOff,
      attended: hasPerson(context),
      capability: gate.capabilityOf(chat.id),
    };
    const thread = await threads.acquire(chat.thread_account === accountKey ? chat.thread_id : null, setting, model);
    return { thread, release: () => threads.release(thread) };
  };
}
