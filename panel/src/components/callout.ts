import { mdiAlertCircleOutline, mdiAlertOutline, mdiInformationOutline } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Problem } from '../data/contract.ts';
import { t } from '../strings/index.ts';
import { icon } from './icon.ts';
import { base } from './styles.ts';

const ICONS = { info: mdiInformationOutline, warning: mdiAlertOutline, error: mdiAlertCircleOutline };

@customElement('cb-callout')
class Callout extends LitElement {
  @property({ reflect: true }) level: keyof typeof ICONS = 'info';
  @property() heading = '';
  /** What to look up in the manual's troubleshooting page. */
  @property() code = '';

  override render() {
    return html`<div class="box">
      ${icon(ICONS[this.level])}
      <div class="text">${this.heading ? html`<strong>${this.heading}</strong>` : nothing}<slot></slot>${this.code ? html` <small>(${this.code})</small>` : nothing}</div>
      <slot name="action"></slot>
    </div>`;
  }

  static override styles = [
    base,
    css`
      :host { --tone: var(--cb-accent); display: block; border-radius: 12px; text-align: start; }
      :host([level='warning']) { --tone: var(--cb-warning); }
      :host([level='error']) { --tone: var(--cb-error); }
      .box {
        display: flex; flex-wrap: wrap; align-items: center; gap: 8px 12px; padding: 10px 16px; border-radius: inherit;
        background: color-mix(in srgb, var(--tone) 12%, transparent);
      }
      .icon { color: var(--tone); }
      .text { flex: 1 1 160px; min-width: 0; overflow-wrap: anywhere; }
      strong { display: block; font-weight: 500; }
    `,
  ];
}

export function problemCallout(problem: Problem | null | undefined, retry?: () => void) {
  if (!problem) return nothing;
  const mayPass = problem.code !== 'not_found';
  return html`<cb-callout level="error" role="alert" .code=${problem.code}>
    ${problem.message}
    ${retry && mayPass ? html`<button slot="action" class="button" @click=${retry}>${t('common.retry')}</button>` : nothing}
  </cb-callout>`;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-callout': Callout;
  }
}
