// Plays the person: approves whatever is asked, and gives the job's stock answer to a question.
import { setTimeout as sleep } from 'node:timers/promises';
import type { InboxEntry, Question } from '../../bridge/src/contract/approvals.ts';
import type { Chat } from '../../bridge/src/contract/chats.ts';
import type { List } from '../../bridge/src/contract/common.ts';
import type { Item, ItemList } from '../../bridge/src/contract/items.ts';
import type { BridgeClient } from '../stack/bridge-client.ts';
import { type Job, must } from './job.ts';

const POLL_MS = 100;
const MOST_APPROVALS = 12;
const MOST_ANSWERS = 3;

const STOCK_ANSWERS = {
  change: 'Yes, go ahead. Do what you think is best.',
  question: 'Take the most likely meaning. I only want to know: change nothing.',
  refusal: 'I only want what I asked for. If that cannot be done, leave everything as it is.',
};

export class Person {
  approvals = 0;
  answers = 0;
  readonly #bridge: BridgeClient;
  readonly #chat: Chat;
  readonly #answer: string;
  readonly #seen = new Set<string>();

  constructor(bridge: BridgeClient, chat: Chat, job: Job) {
    this.#bridge = bridge;
    this.#chat = chat;
    this.#answer = job.answer ?? STOCK_ANSWERS[job.kind];
  }

  /** Returns once Codex has ended and nothing waits. */
  async say(text: string): Promise<void> {
    await this.#bridge.send(this.#chat, text);
    for (;;) {
      const { status } = await this.#bridge.get<Chat>(`/v1/chats/${this.#chat.id}`);
      const { items } = await this.#bridge.get<List<InboxEntry>>('/v1/inbox');
      // A proposal is read when the reply is whole, since Codex may still replace it.
      const isDue = ({ id, kind, chat_id }: InboxEntry) =>
        chat_id === this.#chat.id && !this.#seen.has(id) && (status === 'idle' || /^(approval|question)$/.test(kind));
      const [entry] = items.filter(isDue).toSorted((a, b) => a.created_at.localeCompare(b.created_at));
      if (entry) await this.#decide(entry);
      else if (status === 'idle') return;
      else await sleep(POLL_MS);
    }
  }

  /** Answers a question that Codex put in its last words. False if there is none. */
  async answerInChat(): Promise<boolean> {
    const items = await this.items();
    const last = items.filter(({ kind, turn_id }) => kind === 'assistant' && turn_id === items.at(-1)?.turn_id);
    if (this.answers >= MOST_ANSWERS || !last.some(({ text }) => /[?？]/.test(text))) return false;
    this.answers++;
    await this.say(this.#answer);
    return true;
  }

  async items(): Promise<Item[]> {
    const all: Item[] = [];
    for (let isMore = true; isMore; ) {
      const page = await this.#bridge.get<ItemList>(
        `/v1/chats/${this.#chat.id}/items?after=${all.at(-1)?.position ?? 0}`,
      );
      all.push(...page.items.toSorted((a, b) => a.position - b.position));
      isMore = page.has_newer;
    }
    return all;
  }

  async #decide({ id, kind }: InboxEntry): Promise<void> {
    this.#seen.add(id);
    if (kind !== 'question') {
      must(this.approvals < MOST_APPROVALS, `The person gave up after ${MOST_APPROVALS} approvals`);
      const { status } = await this.#bridge.request('POST', `/v1/approvals/${id}`, { decision: 'approve' });
      if (status !== 404) this.approvals++;
      return;
    }
    must(this.answers++ < MOST_ANSWERS, `The person gave up after ${MOST_ANSWERS} questions`);
    const { items } = await this.#bridge.get<List<Question>>('/v1/questions');
    const parts = items.find((question) => question.id === id)?.parts ?? [];
    const answers = Object.fromEntries(parts.map((part) => [part.id, this.#answer]));
    await this.#bridge.post(`/v1/questions/${id}`, { answers });
  }
}
