import type { LitElement } from 'lit';
import type { Session } from '../data/session.ts';

const edits = new Map<string, unknown>();

/**
 * What was typed into a form and not yet saved. It outlasts the form, which any link or Back takes away.
 * In the `browser` it also outlasts the page. What may hold a secret, or is soon out of date, stays on the `page`.
 */
export class Unsaved<T> {
  readonly #host: LitElement & { session: Session };
  readonly #name: () => string;
  readonly #stored: boolean;

  constructor(host: LitElement & { session: Session }, keptIn: 'browser' | 'page', name: () => string) {
    this.#host = host;
    this.#name = name;
    this.#stored = keptIn === 'browser';
  }

  get value(): T | undefined {
    const name = this.#name();
    if (this.#stored && !edits.has(name)) {
      const { text } = this.#host.session.drafts.get(name);
      edits.set(name, text ? JSON.parse(text) : undefined);
    }
    return edits.get(name) as T | undefined;
  }

  readonly keep = (value: T | undefined): void => {
    edits.set(this.#name(), value);
    if (this.#stored) this.#host.session.drafts.write(this.#name(), JSON.stringify(value) ?? '');
    this.#host.requestUpdate();
  };

  readonly drop = (): void => this.keep(undefined);
}
