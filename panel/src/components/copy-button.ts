import { mdiAlertCircleOutline, mdiCheck, mdiContentCopy } from '@mdi/js';
import { css, LitElement } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { t } from '../strings/index.ts';
import { iconButton } from './icon.ts';
import { base } from './styles.ts';

const FEEDBACK_MS = 2000;

/** `navigator.clipboard` is missing over plain HTTP; copying a selection works everywhere. */
function copy(text: string, parent: Node): boolean {
  const field = Object.assign(document.createElement('textarea'), { value: text, readOnly: true });
  parent.appendChild(field);
  field.select();
  field.setSelectionRange(0, text.length);
  const copied = document.execCommand('copy');
  field.remove();
  return copied;
}

@customElement('cb-copy-button')
class CopyButton extends LitElement {
  @property({ attribute: false }) text = '';
  @property() label = t('common.copy');
  @state() private copied: boolean | undefined;

  override render() {
    if (this.copied === undefined) return iconButton(mdiContentCopy, this.label, this.#copy);
    if (this.copied) return iconButton(mdiCheck, t('common.copied'), this.#copy);
    return iconButton(mdiAlertCircleOutline, t('common.copy_failed'), this.#copy);
  }

  readonly #copy = () => {
    this.copied = copy(this.text, this.renderRoot);
    this.renderRoot.querySelector('button')?.focus();
    setTimeout(() => {
      this.copied = undefined;
    }, FEEDBACK_MS);
  };

  static override styles = [
    base,
    css`
      :host { --button-size: 32px; --icon-size: 16px; display: inline-flex; color: var(--cb-muted); }
      textarea { position: fixed; top: 0; width: 1px; height: 1px; opacity: 0; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-copy-button': CopyButton;
  }
}
