import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Answers, Question } from '../contract/approvals.ts';
import type { Problem } from '../contract/common.ts';
import type { ContextUse } from '../contract/compose.ts';
import type { ItemContent, ItemStatus } from '../contract/items.ts';
import type { Profile } from '../sandbox/proof.ts';
import { CodexError, type Connection } from './connection.ts';
import { OpenTexts } from './open-texts.ts';
import type { Notification, v2 } from './protocol.ts';
import type { SkillInput } from './skills.ts';
import { problemOfTurn } from './translate-error.ts';
import { checklistOf, contentOf, endStatusOf } from './translate-item.ts';
import { partsOfMessage, partsOfRequest, responseOf } from './translate-question.ts';

const CLOSE_TIMEOUT_MS = 15_000;

interface Message {
  text: string;
  skills?: SkillInput[];
  /** Codex reads these outside its sandbox, so never a path in a workspace. */
  images?: string[];
}

const inputOf = ({ text, skills = [], images = [] }: Message): v2.UserInput[] => [
  { type: 'text', text, text_elements: [] },
  ...images.map((path) => ({ type: 'localImage' as const, path })),
  ...skills.map((skill) => ({ type: 'skill' as const, ...skill })),
];

export interface PastMessage {
  role: 'user' | 'assistant' | 'developer';
  text: string;
}

export interface TurnRequest extends Message {
  /** Asks for a plan. Only the profile stops writes. */
  plan?: boolean;
  /** Takes up the turn that has just failed. Its message is sent again only if Codex did not record it. */
  carryOn?: boolean;
  /** Sends no message. The model goes on from what it has been told. */
  unprompted?: boolean;
  outputSchema?: object | undefined;
  profile: Profile;
  model: string;
  effort: string;
  signal: AbortSignal;
}

const settingsOf = ({ profile, model, effort, plan }: TurnRequest): Partial<v2.TurnStartParams> => ({
  permissions: profile,
  model,
  effort,
  summary: 'auto',
  collaborationMode: {
    mode: plan ? 'plan' : 'default',
    settings: { model, reasoning_effort: effort, developer_instructions: null },
  },
});

/** Ids here are Codex's own. */
export interface TurnObserver {
  started(turnId: string): void;
  item(itemId: string, content: ItemContent, status: ItemStatus): void;
  delta(itemId: string, text: string): void;
  contextUsed?(use: ContextUse): void;
  checklist?(content: ItemContent): void;
  /** Ends a running image item, in place of `item`. */
  image?(itemId: string, bytes: Buffer): void;
  /** A question that the turn waits on. */
  ask?(parts: Question['parts']): Promise<Answers['answers']>;
  /** A question that a later message may answer. */
  post?(parts: Question['parts']): void;
}

export type TurnEnd = { status: 'completed' | 'interrupted' } | { status: 'failed'; problem: Problem };

interface RunningTurn {
  id: string | undefined;
  observer: TurnObserver;
  started: PromiseWithResolvers<string>;
  ended: PromiseWithResolvers<TurnEnd>;
  commands: Set<string>;
  texts: OpenTexts;
  /** Whom to tell when Codex reads a steering message, by the id that was sent with it. */
  unread: Map<string, () => void>;
}

/** A loaded thread, which runs one turn at a time. */
export class Thread {
  readonly id: string;
  /** The file that it was resumed from. */
  readonly record: string | undefined;
  /** Whether it has been compared with its chat since it was loaded. */
  isUpToDate = false;
  readonly #codex: Connection;
  readonly #workspace: string;
  readonly #closed = Promise.withResolvers<void>();
  #turn: RunningTurn | undefined;
  /** What Codex last accepted, and keeps for later turns. */
  #settings: object | undefined;
  #hasMessage = false;

  constructor(codex: Connection, id: string, workspace: string, record?: string) {
    this.#codex = codex;
    this.record = record;
    this.id = id;
    this.#workspace = workspace;
  }

  async run(request: TurnRequest, observer: TurnObserver): Promise<TurnEnd> {
    const { signal } = request;
    signal.throwIfAborted();
    const turn: RunningTurn = {
      id: undefined,
      observer,
      started: Promise.withResolvers(),
      ended: Promise.withResolvers(),
      commands: new Set(),
      unread: new Map(),
      texts: new OpenTexts((item) => this.#item(turn, item, 'interrupted')),
    };
    this.#turn = turn;
    const stop = () => {
      turn.started.promise
        .then((turnId) => this.#codex.request('turn/interrupt', { threadId: this.id, turnId }))
        // The turn has ended by itself, or the queue's deadline will end it.
        .catch(() => {});
    };
    signal.addEventListener('abort', stop);
    try {
      await this.#startTurn(request);
      const end = await turn.ended.promise;
      // Codex lets commands outlive their turn, even an interrupted one. If it is gone, so are they.
      if (signal.aborted || turn.commands.size > 0) {
        await this.#codex.request('thread/backgroundTerminals/clean', { threadId: this.id }).catch(() => {});
      }
      return end;
    } finally {
      signal.removeEventListener('abort', stop);
      this.#turn = undefined;
    }
  }

  async #startTurn(request: TurnRequest): Promise<void> {
    const settings = settingsOf(request);
    // Naming them makes Codex load its configuration again. A read-only turn always does, so as to rely on nothing.
    const kept = request.profile === 'work' && isDeepStrictEqual(settings, this.#settings);
    this.#settings = undefined;
    if (!request.carryOn) this.#hasMessage = false;
    await this.#codex.request('turn/start', {
      threadId: this.id,
      input: this.#hasMessage || request.unprompted ? [] : inputOf(request),
      outputSchema: request.outputSchema as never,
      ...(!kept && settings),
    });
    this.#settings = settings;
  }

  /** False when the turn has ended first. Codex holds the message until its next step, and drops it if there is none. */
  async steer(message: Message, onRead: () => void): Promise<boolean> {
    const expectedTurnId = this.#turn?.id;
    if (!expectedTurnId) return false;
    const clientUserMessageId = randomUUID();
    this.#turn?.unread.set(clientUserMessageId, onRead);
    try {
      await this.#codex.request('turn/steer', {
        threadId: this.id,
        expectedTurnId,
        clientUserMessageId,
        input: inputOf(message),
      });
      return true;
    } catch (error) {
      if (error instanceof CodexError && /active turn/i.test(error.message)) return false;
      throw error;
    }
  }

  /** Codex tells the model a thread's instructions only at its start, so a later change is said in a message. */
  async replaceInstructions(instructions: string): Promise<void> {
    const text = `These standing instructions replace the earlier ones.\n\n${instructions || 'There are none now.'}`;
    await this.inform(text);
  }

  /** Tells the model of something that happened outside its sight. */
  async inform(text: string): Promise<void> {
    await this.recall([{ role: 'developer', text }]);
  }

  /** Adds to the thread's history without starting a turn. */
  async recall(messages: PastMessage[]): Promise<void> {
    const items = messages.map(({ role, text }) => {
      return { type: 'message', role, content: [{ type: role === 'assistant' ? 'output_text' : 'input_text', text }] };
    });
    await this.#codex.request('thread/inject_items', { threadId: this.id, items });
  }

  receive(notification: Notification): void {
    if (notification.method === 'thread/closed') this.#closed.resolve();
    const turn = this.#turn;
    if (!turn) return;
    try {
      this.#follow(turn, notification);
    } catch (error) {
      // Work that cannot be recorded must not go on unseen.
      this.#codex.kill();
      throw error;
    }
  }

  async ask(params: v2.ToolRequestUserInputParams): Promise<v2.ToolRequestUserInputResponse> {
    return responseOf((await this.#turn?.observer.ask?.(partsOfRequest(params))) ?? {});
  }

  /** Codex has gone. */
  abandon(): void {
    this.#closed.resolve();
    const problem = this.#codex.refusal?.problem;
    this.#turn?.ended.resolve(problem ? { status: 'failed', problem } : { status: 'interrupted' });
  }

  /** Waits for the thread to close, since Codex refuses to resume it until then. */
  async unload(): Promise<void> {
    // A Codex that has gone holds nothing.
    const reply = await this.#codex.request('thread/unsubscribe', { threadId: this.id }).catch(() => {});
    if (reply?.status !== 'unsubscribed') return;
    await Promise.race([this.#closed.promise, sleep(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
  }

  #follow(turn: RunningTurn, { method, params }: Notification): void {
    if (method === 'turn/started') {
      turn.id = params.turn.id;
      turn.observer.started(turn.id);
      turn.started.resolve(turn.id);
    } else if (method === 'turn/completed') {
      const { status, error } = params.turn;
      if (status === 'failed') turn.ended.resolve({ status, problem: problemOfTurn(error) });
      else turn.ended.resolve({ status: status === 'completed' ? status : 'interrupted' });
    }
    // An earlier turn's command may report late.
    if (!('turnId' in params) || params.turnId !== turn.id) return;
    switch (method) {
      case 'error':
        if (params.willRetry) turn.texts.abandonAll();
        break;
      case 'turn/plan/updated':
        turn.observer.checklist?.(checklistOf(params));
        break;
      case 'item/started':
        turn.texts.started(params.item);
        this.#item(turn, params.item, 'running');
        break;
      case 'item/completed':
        turn.texts.completed(params.item);
        if (params.item.type === 'userMessage') this.#hasMessage = true;
        if (params.item.type === 'userMessage') turn.unread.get(params.item.clientId ?? '')?.();
        if (params.item.type === 'imageGeneration' && 'result' in params.item && params.item.result) {
          turn.observer.image?.(params.item.id, Buffer.from(params.item.result, 'base64'));
          break;
        }
        this.#item(turn, params.item, endStatusOf(params.item));
        if (params.item.type === 'agentMessage' && params.item.questions?.length) {
          turn.observer.post?.(partsOfMessage(params.item.questions));
        }
        break;
      case 'item/agentMessage/delta':
      case 'item/plan/delta':
      case 'item/reasoning/summaryTextDelta':
        turn.observer.delta(params.itemId, params.delta);
        break;
      case 'thread/tokenUsage/updated': {
        const { last, modelContextWindow } = params.tokenUsage;
        turn.observer.contextUsed?.({ used_tokens: last.totalTokens, window_tokens: modelContextWindow });
        break;
      }
      case 'item/reasoning/summaryPartAdded':
        if (params.summaryIndex > 0) turn.observer.delta(params.itemId, '\n\n');
    }
  }

  #item(turn: RunningTurn, item: v2.ThreadItem, status: ItemStatus): void {
    if (item.type === 'commandExecution' && status === 'running') turn.commands.add(item.id);
    else turn.commands.delete(item.id);
    const content = contentOf(item, this.#workspace);
    if (content) turn.observer.item(item.id, content, status);
  }
}
