import type { Audit } from '../audit/audit.ts';
import type { McpHealth } from '../contract/mcp.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import type { ToolResult } from '../gate/tool.ts';
import type { TurnContext } from '../gate/turn-context.ts';
import { refuse } from '../net/refusals.ts';
import { examine, reconcile } from './definitions.ts';
import { explain, httpStatusOf, NEEDS_SIGN_IN, paused } from './failures.ts';
import { Leases } from './leases.ts';
import { isActive, isHttp, type Listed, type Registry, type SavedServer, type SavedTool } from './registry.ts';
import { relayedResult } from './results.ts';
import { type Connection, Session } from './session.ts';

const IDLE_MS = 5 * 60_000;
const MAX_RUNNING = 8;
const UNKNOWN: McpHealth = { status: 'unknown', problem: null, checked_at: null };
/** What a server answers for a session that it has forgotten: 404 by the specification, 400 in many. */
const FORGOTTEN = [400, 404];

interface Parts {
  registry: Registry;
  feed: Feed;
  audit: Audit;
  connect(server: SavedServer): Connection;
}

interface Open {
  id: string;
  session: Session;
  running: number;
  idle?: NodeJS.Timeout;
  hasWorked?: boolean;
  /** It takes no new calls, and ends after the running ones. */
  spoilt?: boolean;
  /** It was closed under its running calls. */
  cut?: boolean;
  /** The turns for which the tools were compared, each with the session's count of changes at that time. */
  compared: WeakMap<TurnContext, number>;
  comparison: Promise<void>;
}

const withdrawn = () =>
  new Refusal(
    403,
    'mcp_tool_withdrawn',
    'This tool, or the permission for it, has changed. Review it under Extensions.',
  );
const cancelled = () =>
  new Refusal(409, 'mcp_cancelled', 'The MCP server was paused, changed or removed, so the call was cancelled.');

const explainFor = ({ session }: Open, error: unknown) => (session.connection.explain ?? explain)(error);

/** Carries calls to the saved servers. A connection opens on first use, and closes when idle. */
export class Relay {
  readonly leases = new Leases();
  readonly #parts: Parts;
  readonly #open = new Set<Open>();
  readonly #health = new Map<string, McpHealth>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  healthOf(id: string): McpHealth {
    return this.#health.get(id) ?? UNKNOWN;
  }

  /** Reads the server's tools afresh. A failure shows in its health. */
  async test(id: string): Promise<void> {
    this.#reachable(id, undefined);
    await this.#use(id, undefined, async () => {}).catch((error) => {
      if (!(error instanceof Refusal) || error.code === 'server_busy') throw error;
    });
  }

  /** Lists the tools of a server as it is given, on a connection that carries nothing else and saves nothing. */
  async discover(server: SavedServer): Promise<Listed[]> {
    this.#reachable(server.id, undefined);
    const open = Object.assign(this.#connect(server), { spoilt: true, running: 1 });
    try {
      const listed = await examine(await open.session.listTools(), server.tools, open.session.secrets());
      if (open.cut) throw cancelled();
      return listed;
    } catch (error) {
      throw open.cut ? cancelled() : explainFor(open, error);
    } finally {
      await open.session.close();
      this.#open.delete(open);
    }
  }

  /** `cleared` is the tool as the gate saw it. A person may have taken minutes since. */
  async call(id: string, cleared: SavedTool, input: Record<string, unknown>, turn: TurnContext): Promise<ToolResult> {
    const outcome = await this.#use(id, turn, async (session) => {
      const tool = this.#active(id).tools.find(({ name }) => name === cleared.name);
      const stillAllowed = tool?.use === 'allow' || tool?.use === cleared.use;
      if (!tool?.listed || tool.hash !== cleared.hash || !stillAllowed) return undefined;
      // A refresh may replace a token while the call runs.
      const secrets = session.secrets();
      const result = await session.call(tool.name, input, turn.signal);
      return relayedResult(result, [...secrets, ...session.secrets()]);
    });
    if (!outcome) throw withdrawn();
    return outcome;
  }

  /** Cancels the server's running calls, and forgets its health. */
  disconnect(id: string): void {
    this.#health.delete(id);
    for (const open of this.#sessionsOf(id)) this.#cut(open);
  }

  close(): void {
    for (const open of this.#open) this.#cut(open);
  }

  #active(id: string): SavedServer {
    const server = this.#parts.registry.get(id);
    if (!isActive(server)) throw paused();
    return server;
  }

  /** An administrator may list a paused package's tools, since they are chosen before it is resumed. */
  #reachable(id: string, turn: TurnContext | undefined): SavedServer {
    const server = this.#parts.registry.get(id);
    return turn || isHttp(server) || server.held ? this.#active(id) : server;
  }

  #sessionsOf(id: string): Open[] {
    return [...this.#open].filter((open) => open.id === id);
  }

  #cut(open: Open): void {
    open.cut = true;
    clearTimeout(open.idle);
    this.#open.delete(open);
    void open.session.close();
  }

  /** Runs `work` on a session whose tools were compared with the saved ones in this turn. */
  async #use<T>(id: string, turn: TurnContext | undefined, work: (session: Session) => Promise<T>): Promise<T> {
    using lease = await this.leases.take(id, turn?.signal);
    if (!lease) throw cancelled();
    return await this.#attempt(id, turn, work);
  }

  async #attempt<T>(id: string, turn: TurnContext | undefined, work: (session: Session) => Promise<T>): Promise<T> {
    const open = this.#acquire(this.#reachable(id, turn));
    const { session, compared } = open;
    const wasWorking = open.hasWorked;
    try {
      if (!turn || compared.get(turn) !== session.changes) {
        const { changes } = session;
        await this.#compare(open);
        if (turn) compared.set(turn, changes);
      }
      open.hasWorked = true;
      const outcome = await work(session);
      if (!open.cut) this.#report(id);
      return outcome;
    } catch (error) {
      const isCancelled = open.cut || turn?.signal.aborted;
      if (!isCancelled || session.connection.endsOnCancel) open.spoilt = true;
      if (isCancelled) throw cancelled();
      // The server turned the request away unread, so sending it again repeats nothing.
      if (!(wasWorking && FORGOTTEN.includes(httpStatusOf(error) ?? 0))) throw this.#fail(id, explainFor(open, error));
    } finally {
      this.#release(open);
    }
    return this.#attempt(id, turn, work);
  }

  #acquire(server: SavedServer): Open {
    const sessions = this.#sessionsOf(server.id);
    if (sessions.reduce((sum, { running }) => sum + running, 0) >= MAX_RUNNING) throw refuse('server_busy');
    for (const open of sessions.filter(({ session }) => session.connection.isSpent?.())) {
      open.spoilt = true;
      if (open.running === 0) this.#cut(open);
    }
    const open = sessions.find(({ spoilt }) => !spoilt) ?? this.#connect(server);
    // Nothing stays open for a paused server.
    if (server.paused) open.spoilt = true;
    clearTimeout(open.idle);
    open.running += 1;
    return open;
  }

  #connect(server: SavedServer): Open {
    try {
      const session = new Session(this.#parts.connect(server));
      const open: Open = { id: server.id, session, running: 0, compared: new WeakMap(), comparison: Promise.resolve() };
      this.#open.add(open);
      return open;
    } catch (error) {
      throw this.#fail(server.id, error);
    }
  }

  #release(open: Open): void {
    open.running -= 1;
    if (open.running > 0 || open.cut) return;
    const end = () => {
      open.spoilt = true;
      void open.session.end().then(() => this.#open.delete(open));
    };
    if (open.spoilt) end();
    else open.idle = setTimeout(end, open.session.connection.idleMs ?? IDLE_MS).unref();
  }

  /** One after another, so that an older list never replaces a newer one. */
  #compare(open: Open): Promise<void> {
    const { registry, audit } = this.#parts;
    const { id, session } = open;
    open.comparison = open.comparison.then(async () => {
      const listed = await examine(await session.listTools(), registry.get(id).tools, session.secrets());
      if (open.cut) throw cancelled();
      const server = registry.get(id);
      const tools = reconcile(server, listed);
      const changed = tools.filter(
        ({ name, use }) => use === 'off' && server.tools.some((before) => before.name === name && before.use !== 'off'),
      );
      registry.update(id, { tools });
      for (const { policy_name: subject } of changed) {
        audit.note({ actor: 'bridge', action: 'mcp.tool_changed', subject, verdict: 'block' });
      }
    });
    return open.comparison.catch((error) => {
      open.spoilt = true;
      throw error;
    });
  }

  #fail(id: string, error: unknown): Refusal {
    const refusal = explain(error);
    this.#report(id, refusal);
    return refusal;
  }

  #report(id: string, failure?: Refusal): void {
    const before = this.healthOf(id);
    const status = !failure ? 'ok' : failure.code === NEEDS_SIGN_IN ? 'needs_sign_in' : 'failing';
    this.#health.set(id, { status, problem: failure?.problem ?? null, checked_at: new Date().toISOString() });
    if (status !== before.status || failure?.code !== before.problem?.code) {
      this.#parts.feed.publish({ type: 'mcp.changed' });
    }
  }
}
