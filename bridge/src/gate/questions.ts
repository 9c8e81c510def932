import { randomUUID } from 'node:crypto';
import type { Answers, InboxEntry, Question } from '../contract/approvals.ts';
import { notFound, problemOf, Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import type { MessageCheck } from './guardian/message-check.ts';
import type { InboxSource } from './inbox.ts';
import { hasPerson, type TurnContext } from './turn-context.ts';

const WAIT_MS = 60 * 60_000;

type Given = Answers['answers'];

interface Open {
  question: Question;
  /** Present while a turn waits for the answers. */
  resume?: (answers: Given) => void;
}

/** Codex's questions to the person. Some hold their turn up; the others are answered by a new message. */
export class Questions implements InboxSource {
  readonly #feed: Feed;
  readonly #checkMessage: MessageCheck;
  readonly #open = new Map<string, Open>();

  constructor(feed: Feed, checkMessage: MessageCheck) {
    this.#checkMessage = checkMessage;
    this.#feed = feed;
  }

  /** Waits for the answers. Gives none if they are blocked, the question is dismissed or lapses, or its turn ends. */
  async ask(parts: Question['parts'], turn: TurnContext): Promise<Given> {
    const given = await this.#wait(parts, turn);
    // An option is Codex's own text, so rating it would only spend quota.
    const offered = parts.flatMap(({ options }) => options.map(({ label }) => label));
    const typed = Object.values(given).filter((text) => !offered.includes(text));
    try {
      if (typed.length > 0) await this.#checkMessage(typed.join('\n'), turn);
      return given;
    } catch (error) {
      if (!turn.signal.aborted) turn.report(problemOf(error));
      return {};
    }
  }

  async #wait(parts: Question['parts'], turn: TurnContext): Promise<Given> {
    if (!hasPerson(turn) || turn.signal.aborted) return {};
    const { promise, resolve } = Promise.withResolvers<Given>();
    const id = this.#add(parts, turn, { resume: resolve });
    const lapse = () => resolve({});
    const expiry = setTimeout(lapse, WAIT_MS);
    turn.signal.addEventListener('abort', lapse);
    try {
      return await turn.waitFor(promise);
    } finally {
      clearTimeout(expiry);
      turn.signal.removeEventListener('abort', lapse);
      this.#remove(id);
    }
  }

  /** Shows a question that Codex does not wait for. It outlives its turn. */
  post(parts: Question['parts'], turn: TurnContext): void {
    if (hasPerson(turn)) this.#add(parts, turn);
  }

  /** A later message from the person is the answer, or has moved on. */
  supersede(turn: TurnContext): void {
    if (hasPerson(turn)) this.withdraw(turn.chatId);
  }

  withdraw(chatId: string): void {
    for (const { id, chat_id } of this.list()) if (chat_id === chatId) this.#remove(id);
  }

  /** `send` delivers the answers that no turn waits for. If it throws, the question stays. */
  answer(id: string, { answers }: Answers, send: (chatId: string, text: string) => void): Question {
    const open = this.#open.get(id);
    if (!open) throw notFound('open question');
    const { question, resume } = open;
    const stray = Object.keys(answers).find((key) => !question.parts.some((part) => part.id === key));
    if (stray !== undefined) throw new Refusal(400, 'invalid_request', `answers: the question has no part ${stray}.`);

    const given = new Map(Object.entries(answers).filter(([, text]) => text.trim() !== ''));
    const replies = question.parts.flatMap(({ id, text }) => (given.has(id) ? `${text}\n${given.get(id)}` : []));
    if (resume) resume(Object.fromEntries(given));
    else if (replies.length > 0) send(question.chat_id, replies.join('\n\n').toWellFormed());
    this.#remove(id);
    return question;
  }

  list(): Question[] {
    return [...this.#open.values()].map(({ question }) => question);
  }

  entries(): InboxEntry[] {
    const title = 'Codex has a question';
    return this.list().map(({ id, chat_id, created_at }) => ({ id, kind: 'question', title, chat_id, created_at }));
  }

  #add(parts: Question['parts'], { chatId, turnId }: TurnContext, waiting: Pick<Open, 'resume'> = {}): string {
    const id = randomUUID();
    const question = { id, chat_id: chatId, turn_id: turnId, parts, created_at: new Date().toISOString() };
    this.#open.set(id, { question, ...waiting });
    this.#feed.publish({ type: 'inbox.changed' });
    return id;
  }

  #remove(id: string): void {
    if (this.#open.delete(id)) this.#feed.publish({ type: 'inbox.changed' });
  }
}
