import { html, type LitElement, nothing } from 'lit';
import '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import type { HostRevocation } from '../../data/contract.ts';
import { revokeHost } from '../../data/host-access.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

export const unconfirmedCallout = (commands: string[]) =>
  commands.length > 0
    ? html`<cb-callout level="error" role="alert" heading=${t('host.unconfirmed')}>
        ${commands.map((command) => html`<pre class="exact">${revealed(command)}</pre>`)}
      </cb-callout>`
    : nothing;

/** Revoke in one tap. It is an action of its own, so that nothing else in progress can hold it up. */
export class Revocation extends Action {
  result: HostRevocation | undefined;
  readonly #element: { session: Session };

  constructor(element: LitElement & { session: Session }) {
    super(element);
    this.#element = element;
  }

  button() {
    const revoke = async () => {
      this.result = await revokeHost(this.#element.session.api);
    };
    return html`<button class="button" title=${t('host.revoke_hint')} @click=${() => this.run(revoke)}>${t('host.revoke')}</button>`;
  }

  report() {
    return this.result ? html`<p role="status">${t('host.revoked', { ended: this.result.ended })}</p>` : nothing;
  }
}
