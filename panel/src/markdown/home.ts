// Each of these elements shows its children until its code has come, and wherever it has nothing better to show.
import { html } from 'lit';
import { mayBeEntityId, splitEntityIds } from './entities.ts';

const keepPlain = () => {};

function chip(id: string, plain: unknown) {
  if (!customElements.get('cb-entity')) import('../views/home/entity.ts').catch(keepPlain);
  return html`<cb-entity entity=${id}>${plain}</cb-entity>`;
}

export function textWithChips(text: string) {
  const parts = splitEntityIds(text);
  return parts.length === 1 ? text : parts.map((part, index) => (index % 2 ? chip(part, part) : part));
}

export function codeOrChip(text: string) {
  const code = html`<code>${text}</code>`;
  return mayBeEntityId(text) ? chip(text, code) : code;
}

export function dialogButton(source: string, plain: unknown) {
  import('../views/home/dialog-button.ts').catch(keepPlain);
  return html`<cb-open source=${source}>${plain}</cb-open>`;
}

export function chart(source: string, plain: unknown) {
  if (!customElements.get('cb-chart')) import('../views/home/chart.ts').catch(keepPlain);
  return html`<cb-chart source=${source}>${plain}</cb-chart>`;
}
