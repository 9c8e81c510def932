import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { t } from '../strings/index.ts';
import { base } from './styles.ts';

interface Prompt {
  heading: string;
  text: string;
  /** The verb on the button that goes ahead. */
  action: string;
}

export const dialogStyles = css`
  :host { display: contents; }
  dialog {
    width: min(420px, 100vw - 32px); padding: 24px; border: 1px solid var(--cb-line); border-radius: 20px;
    background: var(--cb-surface); color: var(--cb-text); font-size: 14px; overflow-wrap: anywhere;
  }
  dialog::backdrop { background: #0007; }
  h2 { margin-bottom: 8px; font-size: 18px; }
`;

@customElement('cb-confirm')
class Confirm extends LitElement {
  @property({ attribute: false }) prompt!: Prompt;
  @property({ attribute: false }) answer!: (confirmed: boolean) => void;

  override firstUpdated(): void {
    this.renderRoot.querySelector('dialog')?.showModal();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.answer(false);
  }

  override render() {
    const { heading, text, action } = this.prompt;
    const closed = (event: Event) => this.answer((event.target as HTMLDialogElement).returnValue === 'yes');
    return html`<dialog role="alertdialog" aria-labelledby="heading" aria-describedby="text" @close=${closed}>
      <h2 id="heading">${heading}</h2>
      <p id="text" class="muted">${text}</p>
      <form method="dialog">
        <button class="button" autofocus>${t('common.cancel')}</button>
        <button class="button primary" value="yes">${action}</button>
      </form>
    </dialog>`;
  }

  static override styles = [
    base,
    dialogStyles,
    css`
      form { display: flex; flex-wrap: wrap; justify-content: end; gap: 8px; margin-top: 20px; }
      .button { min-height: 44px; }
    `,
  ];
}

/** Asks before something risky. Cancel, Escape and leaving the screen all give false. */
export async function confirm(host: LitElement, prompt: Prompt): Promise<boolean> {
  const dialog = Object.assign(document.createElement('cb-confirm'), { prompt });
  const confirmed = await new Promise<boolean>((answer) => {
    dialog.answer = answer;
    host.renderRoot.append(dialog);
  });
  dialog.remove();
  return confirmed;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-confirm': Confirm;
  }
}
