import { mdiHomeOutline, mdiNoteTextOutline, mdiServerSecurity, mdiWeb, mdiWrenchOutline } from '@mdi/js';
import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { base } from '../../components/styles.ts';
import type { Item } from '../../data/contract.ts';
import { isStringKey, t } from '../../strings/index.ts';
import { step, stepStyles } from './step.ts';

const ICONS: Record<string, string> = { home: mdiHomeOutline, browser: mdiWeb, host: mdiServerSecurity };

/** The Bridge's own tools are told in plain words, and any other by its name. */
@customElement('cb-tool-step')
class ToolStep extends LitElement {
  @property({ attribute: false }) item!: Item;

  override render() {
    const { item } = this;
    const key = `tool_step.${item.text}`;
    const line = isStringKey(key)
      ? step(item, ICONS[item.text.split('_')[0] ?? ''] ?? mdiNoteTextOutline, t(key))
      : step(item, mdiWrenchOutline, t('chat.item.tool'), item.text);
    return html`<div class="step" title=${item.text}>${line}</div>`;
  }

  static override styles = [base, stepStyles, css`:host { display: block; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-tool-step': ToolStep;
  }
}
