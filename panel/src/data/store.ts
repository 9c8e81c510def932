/** State that elements watch. */
export class Store {
  readonly #listeners = new Set<() => void>();

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  protected notify(): void {
    for (const listener of this.#listeners) listener();
  }
}

/** Stands for state that is kept elsewhere. */
export class Signal extends Store {
  override notify(): void {
    super.notify();
  }
}
