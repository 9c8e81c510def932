import { mdiCheckCircle, mdiCircleHalfFull, mdiCircleOutline } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { icon } from '../../components/icon.ts';
import type { Item } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';

const ICONS = { pending: mdiCircleOutline, started: mdiCircleHalfFull, done: mdiCheckCircle };

/** The steps that Codex has set itself, and how far it has come. */
export function checklist({ steps, text }: Extract<Item, { kind: 'checklist' }>) {
  const done = steps.filter(({ state }) => state === 'done').length;
  return html`<div class="checklist">
    <strong>${t('transcript.checklist', { done, count: steps.length })}</strong>
    ${text ? html`<p class="muted" dir="auto">${text}</p>` : nothing}
    <ol>${steps.map(
      ({ text, state }) => html`<li class=${state}>
        <span role="img" aria-label=${t(`transcript.checklist.${state}`)}>${icon(ICONS[state])}</span>
        <span dir="auto">${text}</span>
      </li>`,
    )}</ol>
  </div>`;
}

export const checklistStyles = css`
  .checklist {
    --icon-size: 16px;
    margin: 10px 0; padding: 10px 14px; border: 1px solid var(--cb-line); border-radius: 12px;
    font-size: 14px; overflow-wrap: anywhere;
  }
  .checklist strong { font-weight: 500; }
  .checklist ol { margin: 0; padding: 0; }
  .checklist li { display: flex; gap: 10px; margin-top: 6px; }
  .checklist .icon { display: block; margin-top: 2px; color: var(--cb-muted); }
  .checklist .started .icon { color: var(--cb-accent); }
  .checklist .done { color: var(--cb-muted); }
  .checklist .done .icon { color: var(--cb-success); }
`;
