import { html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { spinner } from '../../components/icon.ts';
import { finishServerSignIn } from '../../data/mcp.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { extensionStyles } from './parts.ts';
import { answerIn } from './sign-in-answer.ts';

/**
 * A browser that first had to log in to Home Assistant comes back with Home Assistant's own code and state after the
 * provider's, and the frontend then drops both pairs. So the answer is read from the address that the page was loaded at.
 */
function providersAnswer() {
  const [arrival] = performance.getEntriesByType('navigation');
  const [query] = new URL(arrival?.name ?? location.href).search.split(/[?&]auth_callback=/);
  return answerIn(query);
}

/** Where an OAuth provider sends the browser back to. */
@customElement('cb-sign-in-return')
class SignInReturn extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #answer = providersAnswer();
  readonly #finishing = new Action(this);

  override firstUpdated(): void {
    history.replaceState(history.state, '', location.pathname);
    const { state } = this.#answer;
    if (!state) return;
    this.#finishing.run(async () => {
      await finishServerSignIn(this.session.api, { ...this.#answer, state });
      if (this.isConnected) navigate(paths.extensions(), { replace: true });
    });
  }

  override render() {
    const problem = this.#answer.state
      ? this.#finishing.problem
      : { code: 'no_answer' as const, message: t('oauth.nothing') };
    if (!problem) return html`<p class="row" role="status">${spinner} ${t('oauth.finishing')}</p>`;
    return html`${problemCallout(problem)}<div><a class="button" href=${paths.extensions()}>${t('oauth.back')}</a></div>`;
  }

  static override styles = extensionStyles;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-sign-in-return': SignInReturn;
  }
}
