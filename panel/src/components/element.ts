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
  busy = false;
  problem: Problem | undefined;
  readonly #host: LitElement;

  constructor(host: LitElement) {
    this.#host = host;
  }

  async run(work: () => Promise<unknown>): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    this.problem = undefined;
    this.#host.requestUpdate();
    try {
      await work();
    } catch (error) {
      this.problem = problemOf(error);
    }
    this.busy = false;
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
