import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { sandboxUnavailable } from '../sandbox/proof.ts';
import { type AskPerson, CodexError } from './connection.ts';
import { copyRecord } from './copy-record.ts';
import type { Placeholders } from './placeholders.ts';
import { PROMPT } from './prompt.ts';
import type { Result } from './protocol.ts';
import type { CodexRuntime } from './runtime.ts';
import type { Thread } from './thread.ts';

const IDLE_UNLOAD_MS = 5 * 60_000;
const MAX_IDLE_THREADS = 8;
const HISTORY_PAGE = 100;

/** It brings a parser for Bash, which the Bridge's start need not wait for. */
const loadThread = () => import('./thread.ts');

/** Everything that is fixed while a thread is loaded. A change to any of it loads the thread again. */
export interface ThreadSetting {
  workspace: string;
  scratch: string;
  instructions: string;
  /** Stands for the tools on offer, since a loaded thread keeps its list. */
  toolset: string;
  /** Which of Codex's own tools are on offer, by their names in a tool policy. */
  builtIns: string[];
  /** Names that must not make Codex load a skill by itself. */
  skillsOff: string[];
  /** Whether somebody is there to answer questions. */
  attended: boolean;
  /** Tells the gate which chat is calling. */
  capability: string;
}

interface Loaded {
  thread: Thread;
  fingerprint: string;
  unloading?: Promise<void>;
}

/** The threads that Codex has in memory. Idle ones stay for a while, since loading one costs a third of a second. */
export class Threads {
  readonly #runtime: CodexRuntime;
  readonly #loaded = new Map<string, Loaded>();
  /** Longest idle first. */
  readonly #idle = new Map<string, NodeJS.Timeout>();
  readonly #placeholders: Placeholders;
  readonly #releases = new WeakMap<Thread, () => void>();

  constructor(runtime: CodexRuntime, placeholders: Placeholders) {
    this.#placeholders = placeholders;
    this.#runtime = runtime;
    runtime.on('notification', (notification) => {
      const { threadId } = notification.params as { threadId?: string };
      if (threadId) this.#loaded.get(threadId)?.thread.receive(notification);
    });
    runtime.on('gone', () => {
      for (const [id, { thread }] of this.#loaded) {
        this.#forget(id);
        thread.abandon();
      }
    });
  }

  readonly ask: AskPerson = (params) => this.#loaded.get(params.threadId)?.thread.ask(params);

  /** Gives the thread `id`, or a new one when `id` is null or Codex cannot use its record. Release it afterwards. */
  async acquire(id: string | null, setting: ThreadSetting, model: string): Promise<Thread> {
    const release = this.#placeholders.hold(setting.workspace);
    try {
      const thread = await this.#load(id, setting, model);
      this.#releases.set(thread, release);
      return thread;
    } catch (error) {
      release();
      throw error;
    }
  }

  async #load(id: string | null, setting: ThreadSetting, model: string): Promise<Thread> {
    const { Thread } = await loadThread();
    const codex = this.#runtime.connection;
    const fingerprint = JSON.stringify(setting);
    if (id) {
      const loaded = this.#loaded.get(id);
      this.#markBusy(id);
      if (loaded?.fingerprint === fingerprint && !loaded.unloading) return loaded.thread;
      await this.#unload(id);
    }
    // A turn can change the model, but Codex then sends the instructions of both with every request.
    const params = { ...paramsOf(setting), model };
    const resumed =
      id && (await codex.request('thread/resume', { ...params, threadId: id, excludeTurns: true }).catch(unlessLost));
    const opened = resumed || (await codex.request('thread/start', params));
    // Codex silently substitutes what its requirements allow.
    if (opened.approvalPolicy !== 'never' || opened.activePermissionProfile?.id !== params.permissions) {
      throw sandboxUnavailable('Codex did not apply its permission profile.');
    }
    const { path } = opened.thread;
    const record = resumed && path && existsSync(path) ? path : undefined;
    const thread = new Thread(codex, opened.thread.id, setting.workspace, record);
    this.#loaded.set(thread.id, { thread, fingerprint });
    return thread;
  }

  /** Copies a thread, unless Codex has no record of it. The copy's first turn loads it again, with its real setting. */
  async fork(threadId: string, place: Pick<ThreadSetting, 'workspace' | 'scratch' | 'capability'>) {
    const { Thread } = await loadThread();
    const codex = this.#runtime.connection;
    const params = paramsOf({ ...place, instructions: '', toolset: '', builtIns: [], skillsOff: [], attended: false });
    const path = (await codex.request('thread/read', { threadId }).catch(unlessLost))?.thread.path;
    if (!path || !existsSync(path)) return undefined;
    const thread = new Thread(codex, await copyRecord(path, threadId), place.workspace);
    const release = this.#placeholders.hold(place.workspace);
    // Loading the copy makes Codex index it, which reading a command's output needs.
    await codex
      .request('thread/resume', { ...params, threadId: thread.id, excludeTurns: true })
      .catch(async (error) => {
        await rm(path.replace(threadId, thread.id), { force: true });
        throw error;
      })
      .finally(release);
    this.#loaded.set(thread.id, { thread, fingerprint: '' });
    void this.#unload(thread.id);
    return thread.id;
  }

  async delete(threadId: string): Promise<void> {
    await this.#unload(threadId);
    const remove = () => this.#runtime.connection.request('thread/delete', { threadId }).catch(unlessUnknown);
    await remove().catch(async (error) => {
      const path = unreadableRecordIn(error);
      if (!path?.endsWith(`-${threadId}.jsonl`)) throw error;
      await rm(path);
      await remove();
    });
  }

  release(thread: Thread): void {
    const { id } = thread;
    this.#releases.get(thread)?.();
    this.#releases.delete(thread);
    if (!this.#loaded.has(id)) return;
    this.#idle.set(id, setTimeout(() => this.#unload(id), IDLE_UNLOAD_MS).unref());
    const [oldest] = this.#idle.keys();
    if (oldest && this.#idle.size > MAX_IDLE_THREADS) void this.#unload(oldest);
  }

  /** Reads a command's output from Codex's own history; the Bridge stores none. */
  async commandOutput(threadId: string, turnId: string, itemId: string): Promise<string | undefined> {
    const codex = this.#runtime.connection;
    let cursor: string | null = null;
    do {
      const query = { threadId, turnId, cursor, limit: HISTORY_PAGE };
      const page: Result<'thread/items/list'> = await codex.request('thread/items/list', query);
      const found = page.data.find(({ item }) => item.id === itemId)?.item;
      if (found?.type === 'commandExecution') return found.aggregatedOutput ?? '';
      cursor = page.nextCursor;
    } while (cursor);
    return undefined;
  }

  async #unload(id: string): Promise<void> {
    const loaded = this.#loaded.get(id);
    if (!loaded) return;
    this.#markBusy(id);
    loaded.unloading ??= loaded.thread.unload().then(() => this.#forget(id));
    await loaded.unloading;
  }

  #markBusy(id: string): void {
    clearTimeout(this.#idle.get(id));
    this.#idle.delete(id);
  }

  #forget(id: string): void {
    this.#markBusy(id);
    this.#loaded.delete(id);
  }
}

function unlessUnknown(error: unknown): undefined {
  if (!(error instanceof CodexError && /no rollout found|thread not (found|loaded)/i.test(error.message))) throw error;
}

/** A full disk can leave a record without its first line. Codex will neither resume nor delete that thread. */
const unreadableRecordIn = (error: unknown) =>
  error instanceof CodexError ? error.message.match(/failed to read session metadata (.+?\.jsonl)/)?.[1] : undefined;

/** A thread that is unloaded on a full disk keeps its record until Codex ends, which would interrupt other chats. */
const isRecordHeld = (error: unknown) => error instanceof CodexError && /has a live local writer/.test(error.message);

function unlessLost(error: unknown): undefined {
  if (!unreadableRecordIn(error) && !isRecordHeld(error)) unlessUnknown(error);
}

function paramsOf({ workspace, scratch, instructions, builtIns, skillsOff, attended, capability }: ThreadSetting) {
  return {
    cwd: workspace,
    runtimeWorkspaceRoots: [workspace, scratch],
    permissions: 'work',
    approvalPolicy: 'never' as const,
    baseInstructions: PROMPT,
    developerInstructions: instructions,
    config: {
      // Otherwise the workspace's own .codex folder could start commands outside the sandbox.
      projects: { [workspace]: { trust_level: 'untrusted' } },
      // Codex has no switch for apply_patch, which only the hook refuses.
      'features.shell_tool': builtIns.includes('exec_command'),
      'features.view_image': builtIns.includes('view_image'),
      // Codex would read a workspace's skills unchecked, so the Bridge lists and sends them.
      'skills.include_instructions': false,
      'skills.config': skillsOff.map((name) => ({ name, enabled: false })),
      'tools.update_plan.enabled': true,
      'features.image_generation': builtIns.includes('image_generation'),
      // A live search opens any address, so it would carry whatever Codex puts there to a stranger, unasked.
      web_search: builtIns.includes('web_search') ? 'cached' : 'disabled',
      'features.default_mode_request_user_input': attended,
      'tools.experimental_request_user_input.enabled': attended,
      'shell_environment_policy.set.TMPDIR': scratch,
      'shell_environment_policy.set.HOME': scratch,
      'mcp_servers.gate.http_headers': { authorization: `Bearer ${capability}` },
      'mcp_servers.tools.http_headers': { authorization: `Bearer ${capability}` },
    },
  };
}
