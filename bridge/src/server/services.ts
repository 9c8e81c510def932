import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FastifyBaseLogger, FastifyInstance, RawServerDefault } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { ChatGptAccount } from '../account/account.ts';
import type { Models } from '../account/models.ts';
import type { Audit } from '../audit/audit.ts';
import type { Chats } from '../chats/chats.ts';
import type { TurnQueue } from '../chats/queue.ts';
import type { Transcript } from '../chats/transcript.ts';
import type { Turns } from '../chats/turns.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { Threads } from '../codex/threads.ts';
import type { Feed } from '../events/feed.ts';
import type { Approvals } from '../gate/approvals.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Grants } from '../gate/grants.ts';
import type { Inbox } from '../inbox/inbox.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Restore } from '../store/restore.ts';
import type { Projects } from '../workspaces/projects.ts';

/** What routes may call. */
export interface Services {
  instanceId: string;
  feed: Feed;
  settings: SettingsStore;
  runtime: CodexRuntime;
  threads: Threads;
  account: ChatGptAccount;
  models: Models;
  projects: Projects;
  chats: Chats;
  turns: Turns;
  transcript: Transcript;
  queue: TurnQueue;
  restore: Restore;
  audit: Audit;
  inbox: Inbox;
  catalogue: Catalogue;
  approvals: Approvals;
  grants: Grants;
}

export type Server = FastifyInstance<
  RawServerDefault,
  IncomingMessage,
  ServerResponse,
  FastifyBaseLogger,
  ZodTypeProvider
>;
