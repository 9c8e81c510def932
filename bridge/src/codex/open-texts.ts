import type { v2 } from './protocol.ts';

/** The messages and reasoning that are still arriving. Codex never ends one whose stream broke off. */
export class OpenTexts {
  readonly #open = new Map<string, v2.ThreadItem>();
  readonly #abandon: (item: v2.ThreadItem) => void;

  constructor(abandon: (item: v2.ThreadItem) => void) {
    this.#abandon = abandon;
  }

  /** A model writes one message at a time, so the start of another means that the last was given up. */
  started(item: v2.ThreadItem): void {
    const streams = item.type === 'reasoning' || (item.type === 'agentMessage' && item.delivery !== 'async');
    if (!streams) return;
    const earlier = this.#open.get(item.type);
    if (earlier && earlier.id !== item.id) this.#abandon(earlier);
    this.#open.set(item.type, item);
  }

  completed({ type, id }: v2.ThreadItem): void {
    if (this.#open.get(type)?.id === id) this.#open.delete(type);
  }

  abandonAll(): void {
    for (const item of this.#open.values()) this.#abandon(item);
    this.#open.clear();
  }
}
