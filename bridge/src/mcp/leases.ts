interface Swap {
  commit(): void;
  over: PromiseWithResolvers<void>;
}

/** Every call holds a lease on its server, so that no call sees two revisions and no two revisions run calls at once. */
export class Leases {
  readonly #held = new Map<string, number>();
  readonly #swaps = new Map<string, Swap>();

  /** Waits behind a swap. Gives none if `signal` ends the wait. */
  async take(id: string, signal?: AbortSignal): Promise<Disposable | undefined> {
    for (let swap = this.#swaps.get(id); swap; swap = this.#swaps.get(id)) {
      if (signal?.aborted) return undefined;
      const { promise, resolve } = Promise.withResolvers<unknown>();
      signal?.addEventListener('abort', resolve);
      await Promise.race([swap.over.promise, promise]);
      signal?.removeEventListener('abort', resolve);
    }
    this.#count(id, 1);
    return { [Symbol.dispose]: () => this.#count(id, -1) };
  }

  /** Runs `commit`, which must not throw, as soon as no lease is held. None is given out until then. */
  swap(id: string, commit: () => void): void {
    this.#swaps.set(id, { commit, over: this.#swaps.get(id)?.over ?? Promise.withResolvers() });
    this.#count(id, 0);
  }

  isSwapping(id: string): boolean {
    return this.#swaps.has(id);
  }

  callOff(id: string): void {
    this.#swaps.get(id)?.over.resolve();
    this.#swaps.delete(id);
  }

  #count(id: string, change: number): void {
    const held = (this.#held.get(id) ?? 0) + change;
    if (held > 0) return void this.#held.set(id, held);
    this.#held.delete(id);
    const swap = this.#swaps.get(id);
    this.callOff(id);
    swap?.commit();
  }
}
