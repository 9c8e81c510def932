import type { Budget } from '../account/budget.ts';
import type { TurnQueue } from '../chats/turn/queue.ts';
import type { Terms } from '../chats/turn/turns.ts';
import type { Actor } from '../contract/actor.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Database } from '../store/database.ts';
import type { Outcomes } from './outcomes.ts';
import type { OwnChat, OwnChats } from './own-chats.ts';
import type { TimeLimits } from './time-limits.ts';

/** OpenAI is out of reach, or will not tell the plan's usage. That is likely to end by itself. */
export class Outage extends Error {}

/** What a schedule or an action wants done. Its steps are called in this order, and any may throw to call it off. */
export interface Job {
  text: string;
  actor: Actor;
  terms: Terms;
  /** It can wait, so it gets an `Outage` while OpenAI is out of reach, even with the budget off. */
  patient?: boolean;
  /** Asked once the budget allows the run: the id of a chat, or the one to make for it. */
  chat(): string | OwnChat;
  /** Puts files in the chat's workspace, and gives their paths. */
  attach?(chatId: string): Promise<string[]>;
  /** Nothing is awaited between this and the queueing. */
  confirm(chatId: string): void;
  /** What this stores is stored with the turn, or neither is. */
  queued(turnId: string, chatId: string): void;
}

interface Parts {
  db: Database;
  budget: Budget;
  queue: TurnQueue;
  ownChats: OwnChats;
  timeLimits: TimeLimits;
  outcomes: Outcomes;
}

/** A turn that nobody watches, from the budget check to its clean-up. */
export class UnattendedRuns {
  readonly ownChats: OwnChats;
  readonly timeLimits: TimeLimits;
  readonly outcomes: Outcomes;
  readonly #db: Database;
  readonly #budget: Budget;
  readonly #queue: TurnQueue;

  constructor({ db, budget, queue, ownChats, timeLimits, outcomes }: Parts) {
    this.#db = db;
    this.#budget = budget;
    this.#queue = queue;
    this.ownChats = ownChats;
    this.timeLimits = timeLimits;
    this.outcomes = outcomes;
  }

  /** Gives the id of the turn, once it is in the queue. */
  async start(job: Job): Promise<string> {
    const { text, actor, terms } = job;
    await this.checkBudget(job);
    const chat = job.chat();
    const chatId = typeof chat === 'string' ? chat : await this.ownChats.make(chat, actor);
    const request = job.attach ? { text, attachments: await job.attach(chatId) } : { text };
    job.confirm(chatId);
    return this.#db.transaction(() => {
      const { id } = this.#queue.send(chatId, request, actor, terms);
      job.queued(id, chatId);
      return id;
    });
  }

  async checkBudget({ patient = false }: Pick<Job, 'patient'>): Promise<void> {
    try {
      await this.#budget.require({ online: patient });
    } catch (cause) {
      throw patient && cause instanceof Refusal && cause.status === 503 ? new Outage(cause.message, { cause }) : cause;
    }
  }

  /** Resolves once the turn has ended, and is refused if it had already. */
  async stop(turnId: string): Promise<void> {
    await this.#queue.stop(turnId);
  }
}
