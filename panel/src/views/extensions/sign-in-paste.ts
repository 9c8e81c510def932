import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { externalLink } from '../../components/external-link.ts';
import { labelled } from '../../components/fields.ts';
import { finishServerSignIn } from '../../data/mcp.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { button, extensionStyles, submitted } from './parts.ts';
import { pastedAnswer } from './sign-in-answer.ts';

/** Finishes a sign-in whose provider will not return to the panel. */
@customElement('cb-sign-in-paste')
class SignInPaste extends LitElement {
  @property({ attribute: false }) session!: Session;
  /** The provider's page. */
  @property({ attribute: false }) url = '';
  @property({ attribute: false }) close!: () => unknown;
  @property({ attribute: false }) restart!: () => unknown;
  @state() private isNoAnswer = false;
  readonly #finishing = new Action(this);

  override firstUpdated(): void {
    this.renderRoot.querySelector('a')?.focus();
  }

  override render() {
    const { busy, problem } = this.#finishing;
    const field = html`<input class="field" name="address" required inputmode="url" autocomplete="off" autocapitalize="off" spellcheck="false">`;
    return html`<form class="stack" @submit=${submitted((form) => this.#finish(form))}>
      <p>${t('oauth_paste.why')}</p>
      <ol>
        <li>${externalLink(this.url, t('oauth_paste.open'))}</li>
        <li>${t('oauth_paste.agree')}</li>
        <li>${t('oauth_paste.copy')}</li>
      </ol>
      ${labelled(t('oauth_paste.address'), field)}
      ${this.isNoAnswer ? html`<cb-callout level="warning" role="alert">${t('oauth_paste.no_answer')}</cb-callout>` : problemCallout(problem)}
      <div class="actions">
        ${button(t('common.cancel'), this.close)}
        ${problem ? button(t('oauth_paste.restart'), this.restart) : nothing}
        <button class="button primary" ?disabled=${busy}>${t('oauth_paste.finish')}</button>
      </div>
    </form>`;
  }

  #finish(form: HTMLFormElement): void {
    const answer = pastedAnswer(String(new FormData(form).get('address')));
    this.isNoAnswer = !answer;
    if (answer) this.#finishing.run(() => finishServerSignIn(this.session.api, answer).then(this.close));
  }

  static override styles = [
    extensionStyles,
    css`ol { display: grid; gap: 6px; margin: 0; padding-inline-start: 22px; }`,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-sign-in-paste': SignInPaste;
  }
}
