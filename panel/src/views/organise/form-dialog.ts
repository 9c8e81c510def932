import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, query } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { dialogStyles } from '../../components/confirm.ts';
import { Action } from '../../components/element.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { t } from '../../strings/index.ts';

interface Form {
  heading: string;
  body: unknown;
  /** The button that goes ahead, and what it does with the field named `value`. A failure keeps the dialog open. */
  action?: { label: string; run(value: string): Promise<unknown> };
}

@customElement('cb-form-dialog')
class FormDialog extends LitElement {
  @property({ attribute: false }) form!: Form;
  @query('dialog') private dialog!: HTMLDialogElement;
  readonly #saving = new Action(this);

  override firstUpdated(): void {
    this.dialog.showModal();
    this.dialog.querySelector<HTMLInputElement>('.field')?.select();
  }

  override render() {
    const { heading, body, action } = this.form;
    return html`<dialog aria-labelledby="heading" @close=${() => this.remove()}>
      <form class="stack" @submit=${this.#submit}>
        <h2 id="heading">${heading}</h2>
        ${body} ${problemCallout(this.#saving.problem)}
        <div class="actions">
          <button type="button" class="button" @click=${() => this.dialog.close()}>${t(action ? 'common.cancel' : 'organise.close')}</button>
          ${action ? html`<button class="button primary">${action.label}</button>` : nothing}
        </div>
      </form>
    </dialog>`;
  }

  #submit(event: Event): void {
    event.preventDefault();
    const value = String(new FormData(event.target as HTMLFormElement).get('value'));
    this.#saving.run(async () => {
      await this.form.action?.run(value);
      this.dialog.close();
    });
  }

  static override styles = [base, cardStyles, dialogStyles, css`h2 { margin: 0; }`];
}

export function openForm(host: LitElement, form: Form): void {
  host.renderRoot.append(Object.assign(document.createElement('cb-form-dialog'), { form }));
}

export const helpText = (text: string) => html`<p class="muted">${text}</p>`;

export const nameField = (value = '') =>
  html`<input class="field" name="value" required maxlength="120" pattern=".*\\S.*" autocomplete="off" dir="auto"
    aria-label=${t('organise.name')} placeholder=${t('organise.name')} value=${value}>`;

declare global {
  interface HTMLElementTagNameMap {
    'cb-form-dialog': FormDialog;
  }
}
