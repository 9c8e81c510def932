import { problemOf } from './api.ts';
import type { Problem } from './contract.ts';
import { Store } from './store.ts';

/** One fetched value. It keeps the last good one through a failure, and a slow answer never replaces a newer one. */
export class Resource<T> extends Store {
  value: T | undefined;
  problem: Problem | undefined;
  readonly #fetch: () => Promise<T>;
  #version = 0;
  #unanswered = 0;

  constructor(fetch: () => Promise<T>) {
    super();
    this.#fetch = fetch;
  }

  get isLoading(): boolean {
    return this.#unanswered > 0;
  }

  set(value: T | undefined): void {
    this.#version++;
    this.value = value;
    this.problem = undefined;
    this.notify();
  }

  async load(): Promise<void> {
    const version = ++this.#version;
    this.#unanswered++;
    try {
      const value = await this.#fetch();
      if (version === this.#version) this.set(value);
    } catch (error) {
      if (version !== this.#version) return;
      this.problem = problemOf(error);
      this.notify();
    } finally {
      this.#unanswered--;
    }
  }
}
