import type { Wording } from '../audit/actions.ts';
import type { SkillsOff } from '../chats/turn/skills.ts';
import type { InstructionSource, TurnCheck } from '../chats/turn/turn-context.ts';
import type { Capabilities } from '../contract/system.ts';
import type { UnmetListener } from '../gate/approvals.ts';
import type { GrantHolder, GrantKind } from '../gate/grants.ts';
import type { InboxSource } from '../gate/inbox.ts';
import type { StoredApprovals } from '../gate/routes.ts';
import type { ToolProvider } from '../gate/tool.ts';
import type { LinkUser } from '../link/routes.ts';
import type { Server } from '../server/server.ts';
import type { Schema } from '../store/migrate.ts';
import type { Hold } from '../store/restore.ts';
import type { WorkerKind } from '../workers/kind.ts';
import type { Check } from './check.ts';

type Awaitable<T> = T | Promise<T>;

/** What the owner permits. A feature also has to exist, and to pass its proof. */
export type Allowed = Record<'mcp' | 'local_mcp' | 'stdio_mcp' | 'browser', boolean>;

/** Something that may be switched off or broken, as `/v1/capabilities` lists it. */
export interface Option {
  name: keyof Capabilities;
  unavailable(): Awaitable<Error | undefined>;
}

interface Contributions {
  routes: (server: Server) => void;
  tools: ToolProvider;
  grantKinds: GrantKind;
  grantHolders: GrantHolder;
  onUnmet: UnmetListener;
  storedApprovals: StoredApprovals;
  inbox: InboxSource;
  holds: Hold;
  instructions: InstructionSource;
  turnChecks: TurnCheck;
  skillsOff: SkillsOff;
  checks: Check;
  options: Option;
  link: LinkUser;
}

/** What a feature adds to the Bridge. */
export type Contribution = { [Kind in keyof Contributions]?: Contributions[Kind][] } & {
  /** Settles what the last run left open, before the queue starts. */
  recover?(): void;
  /** Runs once the queue and Codex have started. What it returns is called before they stop. */
  start?(): (() => void) | undefined;
  /** Runs after the queue and Codex have stopped. */
  close?(): Awaitable<void>;
};

/** All that is contributed of one kind, in the order of the list. Ask when it is used, not while features open. */
export type Contributed = <Kind extends keyof Contributions>(kind: Kind) => Contributions[Kind][];

export interface Feature<Needs, Gives = unknown> {
  /** Apart from `open`, because the database is migrated before anything opens. */
  schemas?: Schema[];
  auditWords?: Wording;
  /** Apart too, because the App proves a worker as root, before there is a Bridge. */
  workerKind?(allowed: Allowed): Promise<WorkerKind | undefined>;
  /** `gives` is what later features may need. */
  open: (needs: Needs) => Awaitable<Contribution & { gives?: Gives }>;
}

export const gathered =
  (contributions: () => Contribution[]): Contributed =>
  (kind) =>
    contributions().flatMap((each): unknown[] => each[kind] ?? []) as Contributions[typeof kind][];
