import { css, html, LitElement, nothing } from 'lit';
import { property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { exactTextStyles } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import type { InboxEntry } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';

/** An inbox entry whose details are fetched with all of its kind, and which one reply settles. */
export abstract class WaitingCard<T extends { id: string }, Reply> extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) entry!: InboxEntry;
  protected abstract readonly fetchAll: (api: Api) => Promise<T[]>;
  protected abstract readonly settle: (api: Api, id: string, reply: Reply) => Promise<unknown>;
  protected readonly replying = new Action(this);
  readonly #details = fetched(this, async () => {
    const all = await this.fetchAll(this.session.api);
    return all.find(({ id }) => id === this.entry.id) ?? null;
  });

  protected abstract content(details: T): unknown;

  override render() {
    return whenLoaded(this.#details, (details) =>
      details
        ? html`<section class="card" aria-label=${this.entry.title}>
            ${this.content(details)}${problemCallout(this.replying.problem)}
          </section>`
        : nothing,
    );
  }

  protected reply(body: Reply): void {
    const { api, inbox } = this.session;
    this.replying.run(async () => {
      await this.settle(api, this.entry.id, body);
      await inbox.load();
    });
  }

  static override styles = [
    base,
    cardStyles,
    exactTextStyles,
    css`
      :host { display: block; }
      .card { border-color: color-mix(in srgb, var(--cb-accent) 55%, transparent); box-shadow: 0 2px 14px #0000000f; }
      header { --icon-size: 22px; display: flex; gap: 10px; }
      header .icon { margin-top: 1px; color: var(--cb-link); }
      .actions .button { min-width: 104px; }
      @media (max-width: 600px) { .actions .button { flex: 1 1 auto; } }
    `,
  ];
}
