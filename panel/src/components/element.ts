import type { LitElement, ReactiveController } from 'lit';
import { problemOf } from '../data/api.ts';
import type { Problem } from '../data/contract.ts';
import type { Store } from '../data/store.ts';

/** Renders `host` again whenever one of the stores changes. The stores may differ from render to render. */
export function watch(host: LitElement, stores: () => (Store | undefined)[]): void {
  let subscriptions: (() => void)[] = [];
  const release = () => {
    for (const unsubscribe of subscriptions) unsubscribe();
  };
  host.addController({
    hostConnected: () => host.requestUpdate(),
    hostDisconnected: release,
    hostUpdate() {
      release();
      if (!host.isConnected) return;
      subscriptions = stores().flatMap((store) => store?.subscribe(() => host.requestUpdate()) ?? []);
    },
  } satisfies ReactiveController);
}

/** Something that the user set off: one at a time, with its failure kept to show beside the control. */
export class Action {
  problem: Problem | undefined;
  /** Settles when all that has been set off so far is over. */
  done = Promise.resolve();
  #unfinished = 0;
  readonly #host: Pick<LitElement, 'requestUpdate'>;

  constructor(host: Pick<LitElement, 'requestUpdate'>) {
    this.#host = host;
  }

  get busy(): boolean {
    return this.#unfinished > 0;
  }

  /** Ignores a second click. */
  async run(work: () => Promise<unknown>): Promise<void> {
    if (!this.busy) await this.queue(work);
  }

  /** Waits its turn: for a control that stays usable while another's work runs. */
  queue(work: () => Promise<unknown>): Promise<void> {
    if (!this.busy) this.problem = undefined;
    const earlier = this.busy ? this.done : undefined;
    this.#unfinished++;
    this.#host.requestUpdate();
    this.done = earlier?.then(() => this.#attempt(work)) ?? this.#attempt(work);
    return this.done;
  }

  async #attempt(work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.problem = problemOf(error);
    }
    this.#unfinished--;
    this.#host.requestUpdate();
  }
}

export function fire<Name extends keyof HTMLElementEventMap>(
  source: HTMLElement,
  name: Name,
  detail: HTMLElementEventMap[Name] extends CustomEvent<infer Detail> ? Detail : never,
): void {
  source.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
}

/** Calls back with the width of `host` while it is on the page. */
export function watchWidth(host: LitElement, changed: (width: number) => void): void {
  const sizes = new ResizeObserver(() => changed(host.clientWidth));
  host.addController({ hostConnected: () => sizes.observe(host), hostDisconnected: () => sizes.disconnect() });
}
