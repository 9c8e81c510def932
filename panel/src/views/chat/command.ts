import { mdiConsole } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { codeBlock, codeBlockStyles } from '../../components/code-block.ts';
import { watch } from '../../components/element.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import type { Item } from '../../data/contract.ts';
import { Resource } from '../../data/resource.ts';
import { fetchOutput } from '../../data/transcript.ts';
import { t } from '../../strings/index.ts';
import { foldingStep, step, stepStyles } from './step.ts';

/** A command. Its output may hold secrets, so it is fetched only when someone unfolds it. */
@customElement('cb-command')
class Command extends LitElement {
  @property({ attribute: false }) api!: Api;
  @property({ attribute: false }) item!: Item;
  @state() open = false;
  readonly #output = new Resource(() => fetchOutput(this.api, this.item.id));

  constructor() {
    super();
    watch(this, () => [this.#output]);
  }

  override willUpdate(changed: PropertyValues<this>): void {
    const due = changed.has('open') || changed.has('item');
    if (due && this.open && this.item.status !== 'running') this.#output.load();
  }

  override render() {
    const { item } = this;
    const verb = t(item.status === 'running' ? 'chat.item.command_running' : 'chat.item.command');
    return html`<details @toggle=${this.#toggled}>
      ${foldingStep(step(item, mdiConsole, verb, item.text))}
      ${this.open ? html`<div class="body"><pre class="command" dir="ltr">${item.text}</pre>${this.#result()}</div>` : nothing}
    </details>`;
  }

  #result() {
    const { value, problem } = this.#output;
    if (this.item.status === 'running') return html`<p class="muted">${t('chat.item.output_pending')}</p>`;
    if (problem) return problemCallout(problem, () => this.#output.load());
    if (value?.output) return codeBlock(value.output, t('chat.item.output'), t('chat.item.copy_output'));
    return html`<p class="muted">${t(value ? 'chat.item.no_output' : 'common.loading')}</p>`;
  }

  #toggled(event: Event): void {
    this.open = (event.target as HTMLDetailsElement).open;
  }

  static override styles = [
    base,
    stepStyles,
    codeBlockStyles,
    css`
      :host { display: block; }
      .body { margin: 4px 0 10px; overflow: hidden; border: 1px solid var(--cb-line); border-radius: 12px; font-size: 13px; }
      .command { margin: 0; padding: 10px 14px; white-space: pre-wrap; overflow-wrap: anywhere; }
      .command::before { content: '$ '; color: var(--cb-muted); }
      .body > p { padding: 8px 14px; background: var(--cb-tint); }
      .code-block, cb-callout { border-radius: 0; }
      .code-block pre { max-height: 320px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-command': Command;
  }
}
