import { randomBytes } from 'node:crypto';
import type { Actor } from '../contract/actor.ts';
import type { Log } from '../contract/log.ts';
import type { PhoneAnswer } from '../contract/phones.ts';
import { problemOf, Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import type { Approvals } from '../gate/approvals.ts';
import type { Inbox } from '../gate/inbox.ts';
import type { Questions } from '../gate/questions.ts';
import type { Home } from '../link/home.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';
import { approvalCard, type Card, type Choice, changeCard, questionCard } from './cards.ts';
import type { Phones } from './phones.ts';
import { Viewers } from './viewers.ts';

/** What is showing on which phone, so that it is cleared even after a restart. Nonces are never stored. */
export const pushesSchema: Schema = {
  feature: 'phones',
  migrations: ['CREATE TABLE pushes (tag TEXT NOT NULL, phone TEXT NOT NULL, PRIMARY KEY (tag, phone)) STRICT'],
};

export interface PushParts {
  db: Database;
  feed: Feed;
  log: Pick<Log, 'warn'>;
  settings: SettingsStore;
  home: Home;
  phones: Phones;
  inbox: Inbox;
  approvals: Approvals;
  questions: Questions;
}

type Send = (chatId: string, text: string) => void;

interface Push {
  tag: string;
  phone: string;
}

/** Keeps the chosen phones showing what waits for a person, and takes their answers. */
export class Pushes {
  readonly viewers = new Viewers(() => this.#update());
  readonly #parts: PushParts;
  readonly #nonces = new Map<string, Push & { choice: Choice }>();
  #lastUpdate: Promise<void> = Promise.resolve();
  #isDue = false;
  #stopped = false;

  constructor(parts: PushParts) {
    this.#parts = parts;
    for (const type of ['inbox.changed', 'home.changed', 'settings.updated'] as const) {
      parts.feed.on(type, () => this.#update());
    }
  }

  stop(): void {
    this.#stopped = true;
  }

  /** `send` delivers an answer that no turn waits for. */
  answer(answer: PhoneAnswer, actor: Actor, send: Send): void {
    const { phones, settings } = this.#parts;
    if (!actor.id) throw new Refusal(403, 'person_needed', 'Only an administrator can answer from a phone.');
    try {
      this.#take(answer, actor, send);
    } catch (error) {
      // A phone removes the notification either way, which would pass for success.
      const phone = settings.current.phones.find((id) => answer.nonce.startsWith(`${id}_`));
      const notice = { title: 'Your answer did not count', message: problemOf(error).message, screen: 'inbox' };
      if (phone) phones.notify(phone, notice).catch((failure) => this.#warn(failure));
      throw error;
    }
  }

  #take({ nonce, text = '' }: PhoneAnswer, actor: Actor, send: Send): void {
    const { approvals, questions, settings } = this.#parts;
    const button = this.#nonces.get(nonce);
    if (!button || !settings.current.phones.includes(button.phone)) {
      throw new Refusal(409, 'already_decided', 'This was decided already, or has lapsed.');
    }
    const { tag, choice } = button;
    if ('decision' in choice) approvals.decide(tag, choice, actor);
    else questions.answer(tag, { answers: { [choice.part]: choice.reply ?? text } }, send);
    this.#forgetNonces((push) => push.tag === tag);
  }

  #forgetNonces(matches: (push: Push) => boolean): void {
    for (const [nonce, push] of this.#nonces) if (matches(push)) this.#nonces.delete(nonce);
  }

  /** One pass at a time, so that a clearing never overtakes its notification. */
  #update(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    this.#lastUpdate = this.#lastUpdate
      .then(() => {
        this.#isDue = false;
        return this.#reconcile();
      })
      .catch((error) => this.#warn(error));
  }

  #warn(error: unknown): void {
    if (!this.#stopped) this.#parts.log.warn({ problem: problemOf(error) }, 'A phone could not be notified');
  }

  #waiting(): Card[] {
    const { approvals, questions, inbox } = this.#parts;
    const changes = inbox.entries().filter(({ kind }) => kind === 'home_change');
    return [...approvals.list().map(approvalCard), ...questions.list().map(questionCard), ...changes.map(changeCard)];
  }

  async #reconcile(): Promise<void> {
    const { db, home, settings } = this.#parts;
    if (this.#stopped || !home.status.connected) return;
    const chosen = [...new Set(settings.current.phones)];
    const showing = db.all<Push>('SELECT tag, phone FROM pushes');
    const cards = chosen.length > 0 ? this.#waiting() : [];

    const over = showing.filter(({ tag, phone }) => !chosen.includes(phone) || !cards.some(({ id }) => id === tag));
    const unseen = cards.filter(({ chatId }) => !chatId || !this.viewers.has(chatId));
    const sends = unseen.flatMap((card) =>
      chosen
        .filter((phone) => !showing.some((push) => push.tag === card.id && push.phone === phone))
        .map((phone) => this.#push(card, phone)),
    );
    await Promise.all([...sends, ...over.map((push) => this.#clear(push))]);
  }

  /** A phone that cannot be reached is tried once. Only a dropped link brings another try. */
  async #push({ id: tag, chatId, title, message, buttons }: Card, phone: string): Promise<void> {
    const { db, phones, home } = this.#parts;
    const sealed = buttons.map(({ title, choice }) => {
      const nonce = `${phone}_${randomBytes(24).toString('base64url')}`;
      this.#nonces.set(nonce, { tag, phone, choice });
      return { title, nonce, takes_text: 'reply' in choice && choice.reply === null };
    });
    db.run('INSERT INTO pushes VALUES (:tag, :phone)', { tag, phone });
    const screen = chatId ? `chat/${chatId}` : 'inbox';
    try {
      await phones.notify(phone, { title, message, screen, tag, buttons: sealed });
    } catch (error) {
      this.#warn(error);
      if (!home.status.connected) this.#forget({ tag, phone });
    }
  }

  async #clear(push: Push): Promise<void> {
    const { phones, home } = this.#parts;
    await phones.clear(push.phone, push.tag).catch((error) => this.#warn(error));
    if (home.status.connected) this.#forget(push);
  }

  #forget({ tag, phone }: Push): void {
    this.#forgetNonces((push) => push.tag === tag && push.phone === phone);
    if (!this.#stopped) this.#parts.db.run('DELETE FROM pushes WHERE tag = :tag AND phone = :phone', { tag, phone });
  }
}
