import { randomUUID } from 'node:crypto';
import type { ChatGptAccount } from '../account/account.ts';
import type { Budget } from '../account/budget.ts';
import { type Models, type Settled, standInNotice } from '../account/models.ts';
import type { ProviderTools } from '../account/provider-tools.ts';
import type { OneOffThreads } from '../codex/one-off.ts';
import { structureOf } from '../codex/structure.ts';
import type { AssistAnswer, AssistEvent, AssistRequest } from '../contract/assist.ts';
import type { Log } from '../contract/log.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Gate } from '../gate/gate.ts';
import type { MessageCheck } from '../gate/guardian/message-check.ts';
import type { TurnContext } from '../gate/turn-context.ts';
import { LentTools, tooManySteps } from './lent-tools.ts';
import { historyOf, instructionsOf, promptOf } from './material.ts';

const NAMES = { assist: 'Assist', ai_task: 'AI Task' };
/** Also ends a model that keeps calling what is refused or does not exist, which no tool counts. */
const MAX_REPLIES = 30;

export interface ExchangeParts {
  account: ChatGptAccount;
  budget: Budget;
  models: Models;
  providerTools: ProviderTools;
  oneOffs: OneOffThreads;
  gate: Gate;
  catalogue: Catalogue;
  checkMessage: MessageCheck;
  log: Log;
}

/** One question and its answer. It runs beside the turn queue, on a thread of its own that nothing outlives. */
export class Exchange {
  readonly lent: LentTools;
  readonly #parts: ExchangeParts;
  readonly #request: AssistRequest;
  readonly #send: (event: AssistEvent) => void;
  readonly #control = new AbortController();
  /** The failure that Codex is trying to get past, which says more than a stall does. */
  #retrying: Refusal | undefined;

  constructor(parts: ExchangeParts, request: AssistRequest, send: (event: AssistEvent) => void) {
    this.#parts = parts;
    this.#request = request;
    this.#send = send;
    this.lent = new LentTools(request.tools, send, this.#control);
  }

  async run(): Promise<AssistAnswer> {
    const stopped = Promise.withResolvers<never>();
    const { signal } = this.#control;
    signal.addEventListener('abort', () => stopped.reject(signal.reason));
    const stalled = new Refusal(504, 'stalled', 'Codex is taking too long to answer. Try again in a moment.');
    const silence = setTimeout(
      () => this.#control.abort(this.#retrying ?? stalled),
      this.#request.patience_seconds * 1000,
    );
    const onProgress = () => {
      this.#retrying = undefined;
      silence.refresh();
    };
    try {
      // Not every step can be cut short, and the person must hear of a stall in any of them.
      return await Promise.race([stopped.promise, this.#answer(onProgress)]);
    } finally {
      clearTimeout(silence);
      this.stop();
    }
  }

  /** Also shuts the gate. */
  stop(): void {
    this.#control.abort(new Refusal(409, 'stopped', 'The request was withdrawn.'));
  }

  async #answer(onProgress: () => void): Promise<AssistAnswer> {
    const { gate, catalogue, checkMessage, oneOffs, budget, models, log } = this.#parts;
    const request = this.#request;
    const { prompt, images } = await promptOf(request);
    const structure = request.schema ? structureOf(request.schema) : undefined;
    await this.#checkAccount();
    const turn = this.#context();
    catalogue.lend(turn, this.lent.tools);
    if (request.image) await this.#checkImages(turn);
    const instructions = [await instructionsOf(request), structure?.instructions].filter(Boolean).join('\n\n');
    const history = await historyOf(request);
    await checkMessage(prompt, turn);
    gate.admit(turn);

    let tokens = 0;
    let replies = 0;
    let image: string | undefined;
    let lastMessage: string | undefined;
    const ask = async (choice: Settled) => {
      const { model, effort } = choice;
      if (choice.insteadOf) log.warn({ code: 'model_retired' }, standInNotice(choice).message);
      const text = await oneOffs.ask({
        ...{ model, effort, instructions, history, prompt, images, onProgress },
        schema: structure?.strict,
        tools: { capability: gate.capabilityOf(turn.chatId), paints: request.image },
        signal: turn.signal,
        onTokens: (total) => {
          tokens = total;
          if (++replies >= MAX_REPLIES) this.#control.abort(tooManySteps(MAX_REPLIES));
        },
        onRetry: (failure) => {
          this.#retrying = failure;
        },
        onImage(painted) {
          image = painted;
        },
        onText: (messageId, delta) => {
          if (messageId !== lastMessage) this.#send({ type: 'message' });
          lastMessage = messageId;
          this.#send({ type: 'text', text: delta });
        },
      });
      return { model, text };
    };
    // Another model starts afresh, and would repeat what has been said or done.
    const isUntouched = () => replies === 0 && !lastMessage && !this.lent.used;
    const { model, text } = await models
      .withFallback(() => this.#chooseModel(), ask, isUntouched)
      .finally(() => budget.record({ kind: request.source }, tokens));

    if (request.image) {
      if (!image) throw new Refusal(502, 'no_image', `Codex made no picture. ${text.slice(0, 300)}`.trim());
      return { model, text, image };
    }
    if (structure) return { model, text, data: structure.read(text) };
    if (!text.trim() && !this.lent.used) throw new Refusal(502, 'no_answer', 'Codex gave no answer. Try again.');
    return { model, text };
  }

  /** The budget keeps a share of the plan for people, and someone who speaks to Assist is one. */
  async #checkAccount(): Promise<void> {
    const { source, attended } = this.#request;
    if (source === 'assist' && attended) await this.#parts.account.require();
    else await this.#parts.budget.require();
  }

  async #checkImages(turn: TurnContext): Promise<void> {
    const { account, providerTools, catalogue } = this.#parts;
    const offered = await providerTools.read(account.current.plan);
    if (!offered.image_generation) {
      throw new Refusal(403, 'images_unavailable', 'This ChatGPT plan does not include making pictures.');
    }
    if (!catalogue.builtInsFor(turn, offered).includes('image_generation')) {
      throw new Refusal(403, 'tool_denied', 'The tool policy does not allow image generation.');
    }
  }

  async #chooseModel(): Promise<Settled> {
    const { models } = this.#parts;
    const { source, model } = this.#request;
    if (source === 'ai_task') return models.settle({ model, effort: null });
    const chosen = model ? await models.settle({ model, effort: 'low' }) : undefined;
    if (chosen && !chosen.insteadOf) return chosen;
    const small = await models.smallest();
    return { ...small, insteadOf: chosen?.insteadOf ?? small.insteadOf };
  }

  #context(): TurnContext {
    const { source, user_id, image, guardian } = this.#request;
    const id = randomUUID();
    const allow = ['home_read', 'home_control', ...(image ? ['image_generation'] : [])];
    return {
      chatless: true,
      chatId: id,
      turnId: id,
      workspace: '',
      actor: { id: user_id, name: NAMES[source], attended: false },
      origin: { kind: source },
      mode: 'auto',
      // Codex runs some of its own tools even when they are not offered, so the hook must refuse them.
      policies: [{ profile: 'minimal', allow, deny: ['memory'] }],
      wantsGuardian: guardian,
      signal: this.#control.signal,
      // There is no transcript. The model hears of a refusal, and the audit log has it.
      report() {},
      waitFor: (person) => person,
    };
  }
}
