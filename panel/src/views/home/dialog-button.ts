import { css, html, LitElement, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { base } from '../../components/styles.ts';
import { dialogNamed } from '../../data/settings-dialogs.ts';
import { t } from '../../strings/index.ts';
import { openDialog } from './open-dialog.ts';
import { sessionAround } from './session-around.ts';

/** A button that opens one of Home Assistant's dialogs. None of its words are the model's. */
@customElement('cb-open')
class DialogButton extends LitElement {
  @property() source = '';
  @state() private dialog: Awaited<ReturnType<typeof dialogNamed>> = 'malformed';

  override willUpdate(changed: PropertyValues<this>): void {
    const [hass, source] = [sessionAround(this)?.hass(), this.source];
    if (!changed.has('source') || !hass) return;
    this.dialog = 'malformed';
    void dialogNamed(hass, source).then((dialog) => {
      if (source === this.source) this.dialog = dialog;
    });
  }

  override render() {
    const { dialog } = this;
    if (dialog === 'malformed') return html`<slot></slot>`;
    if (!dialog) return html`<p class="muted">${t('dialog_button.gone')}</p>`;
    return html`<button class="button" @click=${() => openDialog(dialog)}>
        ${t(`dialog_button.${dialog.kind}`, { name: dialog.name })}
      </button>
      <p class="muted">${t('dialog_button.private')}</p>`;
  }

  static override styles = [
    base,
    css`
      :host { display: block; margin-block: 12px; }
      .button { max-width: 100%; margin-bottom: 4px; padding-block: 6px; color: var(--cb-link); overflow-wrap: anywhere; }
      p { font-size: 13px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-open': DialogButton;
  }
}
