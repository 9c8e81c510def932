import type { ChatGptAccount } from '../../account/account.ts';
import { withReset } from '../../account/usage-limit.ts';
import type { CodexRuntime } from '../../codex/runtime.ts';
import type { Actor } from '../../contract/actor.ts';
import type { NewTurn, Turn } from '../../contract/chats.ts';
import type { Log } from '../../contract/log.ts';
import { problemOf, Refusal } from '../../contract/refusal.ts';
import type { Feed } from '../../events/feed.ts';
import { MESSAGE_BLOCKED } from '../../gate/guardian/message-check.ts';
import type { SettingsStore } from '../../settings/settings.ts';
import type { Checkpoints } from '../undo/checkpoints.ts';
import { type BringParts, bringAttachments } from './bring-attachments.ts';
import type { TurnRunner } from './runner.ts';
import type { Outcome, Terms, TurnRow } from './turns.ts';

const MAX_OPEN_TURNS = 1000;
const STORE_RETRY_MS = 2000;
/** How long Codex gets to obey Stop, at any stage of a turn, before it is killed. */
const STOP_TIMEOUT_MS = 8000;

const STOPPED: Outcome = { status: 'stopped' };
const INTERRUPTED: Outcome = {
  status: 'interrupted',
  problem: { code: 'interrupted', message: 'A restart cut this turn short. Send a message to carry on.' },
};

const RESTORED: Outcome = {
  status: 'interrupted',
  problem: { code: 'restored', message: 'The backup was made before this turn ended. Send a message to carry on.' },
};

/** Failures that a chat's next message would meet as well. */
const LASTING = new Set([
  'usage_limit',
  'signed_out',
  'account_changed',
  'provider_busy',
  'provider_error',
  'provider_refused',
  'provider_unreachable',
  'model_unavailable',
  'context_full',
  'turn_failed',
  'codex_refused',
]);

interface Parts extends BringParts {
  runtime: CodexRuntime;
  account: ChatGptAccount;
  settings: SettingsStore;
  runner: TurnRunner;
  checkpoints: Checkpoints;
  feed: Feed;
  log: Log;
}

interface Running {
  turnId: string;
  unattended: boolean;
  control: AbortController;
  done: Promise<void>;
}

const isUnattended = ({ terms }: TurnRow) => (JSON.parse(terms) as Terms).origin.kind !== 'chat';

/** Starts turns in the order they were sent: one at a time in a chat, and a few chats at once, people's first. */
export class TurnQueue {
  readonly #parts: Parts;
  readonly #runningByChat = new Map<string, Running>();
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Ends the turns that the last run left unfinished. Queued ones keep their place. */
  start(): void {
    const { turns, runtime, feed } = this.#parts;
    for (const { id, status } of turns.open()) if (status !== 'queued') turns.end(id, INTERRUPTED);
    runtime.on('ready', () => this.#advance());
    // Not in `send`, whose caller's transaction may yet be rolled back.
    feed.on('turn.updated', ({ turn }) => turn.status === 'queued' && this.#advance());
    feed.on('settings.updated', () => this.#advance());
    feed.on('account.changed', () => this.#endIfSignedOut());
  }

  /** What was waiting in a backup has probably run since, and must not run twice. */
  dropRestored(): void {
    const { turns } = this.#parts;
    for (const { id, status } of [...turns.open(), ...turns.held()]) if (status === 'queued') turns.end(id, RESTORED);
  }

  /** `folder` holds the attachments, if the chat has moved away from them. */
  send(
    chatId: string,
    request: NewTurn,
    actor: Actor,
    terms: Terms = { origin: { kind: 'chat' } },
    folder: string | null = null,
  ): Turn {
    const { chats, turns, runtime, account } = this.#parts;
    chats.row(chatId);
    const repeated = turns.repeatOf(chatId, request);
    if (repeated) return turns.get(repeated);

    const { cause } = runtime.health;
    if (cause) throw new Refusal(503, cause.code, cause.message);
    if (turns.open().length + turns.held().length >= MAX_OPEN_TURNS) {
      throw new Refusal(429, 'queue_full', 'Too many messages are waiting. Stop some, or let them finish.');
    }
    const id = turns.add(chatId, request, actor, terms, account.acceptWork(), folder);
    return turns.get(id);
  }

  /** Lets the messages that a failure held back go on, under the account that is signed in now. */
  resume(chatId: string): void {
    const { chats, turns, account } = this.#parts;
    chats.row(chatId);
    turns.release(chatId, account.acceptWork());
  }

  /** Resolves once the turn and its commands have ended. */
  async stop(turnId: string): Promise<Turn> {
    const { turns } = this.#parts;
    const turn = turns.row(turnId);
    if (turn.ended_at) throw new Refusal(409, 'turn_not_running', 'This turn has already ended.');
    const running = this.#runningByChat.get(turn.chat_id);
    if (running?.turnId === turnId) {
      running.control.abort(STOPPED);
      await running.done;
    } else {
      turns.end(turnId, STOPPED);
    }
    return turns.get(turnId);
  }

  async close(): Promise<void> {
    this.#closed = true;
    const running = [...this.#runningByChat.values()];
    for (const { control } of running) control.abort(INTERRUPTED);
    await Promise.all(running.map(({ done }) => done));
  }

  /** Codex would carry on, and send the rest of the turn under whichever account signs in next. */
  #endIfSignedOut(): void {
    if (this.#parts.account.current.status !== 'signed_out') return;
    const reason = new Refusal(409, 'signed_out', 'The ChatGPT sign-in ended during this turn. Sign in again.');
    for (const { control } of this.#runningByChat.values()) control.abort(reason);
  }

  #advance(): void {
    const { runtime, settings, turns } = this.#parts;
    if (this.#closed || runtime.health.status !== 'ready') return;
    const places = settings.current.max_parallel_turns;
    const open = turns.open();
    const awaited = new Set(open.filter((turn) => !isUnattended(turn)).map(({ chat_id }) => chat_id));
    const hasRoom = () => this.#runningByChat.size < places;
    for (const turn of open) if (hasRoom() && awaited.has(turn.chat_id)) this.#begin(turn);
    // Schedules and automations leave a place free for a person, unless there is only one.
    const unattended = () => [...this.#runningByChat.values()].filter((each) => each.unattended).length;
    for (const turn of open) if (hasRoom() && unattended() < Math.max(1, places - 1)) this.#begin(turn);
  }

  #begin(turn: TurnRow): void {
    if (this.#runningByChat.has(turn.chat_id)) return;
    const control = new AbortController();
    const done = this.#run(turn, control)
      .then((outcome) => this.#lookInto(outcome))
      .then((outcome) => this.#finish(turn, outcome));
    this.#runningByChat.set(turn.chat_id, { turnId: turn.id, unattended: isUnattended(turn), control, done });
  }

  async #run(turn: TurnRow, control: AbortController): Promise<Outcome> {
    const { signal } = control;
    let deadline: NodeJS.Timeout | undefined;
    signal.addEventListener('abort', () => {
      deadline = setTimeout(() => this.#parts.runtime.kill(), STOP_TIMEOUT_MS);
    });
    try {
      this.#parts.turns.setStatus(turn.id, 'running');
      if (turn.folder !== null) {
        await bringAttachments(this.#parts, turn);
        signal.throwIfAborted();
      }
      const end = await this.#parts.runner.run(turn, control);
      if (end.status !== 'completed') signal.throwIfAborted();
      return end.status === 'interrupted' ? INTERRUPTED : end;
    } catch (thrown) {
      const error = signal.aborted ? signal.reason : thrown;
      if (error === STOPPED || error === INTERRUPTED) return error;
      if (!(error instanceof Refusal)) this.#parts.log.error({ err: error, turn: turn.id }, 'A turn failed');
      const problem = problemOf(error);
      if (problem.code === MESSAGE_BLOCKED) return { status: 'blocked', problem };
      return problem.code === 'codex_unavailable' ? INTERRUPTED : { status: 'failed', problem };
    } finally {
      control.abort();
      clearTimeout(deadline);
      await this.#parts.checkpoints.afterTurn(turn.id);
    }
  }

  /** The guardian's request may have met the failure as well as the turn's own. */
  async #lookInto(outcome: Outcome): Promise<Outcome> {
    const { account } = this.#parts;
    const { problem } = outcome;
    if (problem?.code === 'signed_out' && account.current.status === 'signed_in') await account.refresh();
    return problem?.code === 'usage_limit' ? { ...outcome, problem: await withReset(problem, account) } : outcome;
  }

  /** The chat stays taken until the end is stored, so a full disk cannot make a turn run twice. */
  #finish(turn: TurnRow, outcome: Outcome): void {
    try {
      if (LASTING.has(outcome.problem?.code ?? '')) this.#parts.turns.hold(turn.chat_id, turn.id);
      this.#parts.turns.end(turn.id, outcome);
    } catch (err) {
      this.#parts.log.error({ err, turn: turn.id }, 'The end of a turn could not be stored');
      if (!this.#closed) setTimeout(() => this.#finish(turn, outcome), STORE_RETRY_MS).unref();
      return;
    }
    this.#runningByChat.delete(turn.chat_id);
    this.#advance();
  }
}
