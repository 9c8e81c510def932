import { css, html, nothing } from 'lit';
import { revealed } from '../../components/exact-text.ts';
import type { CallOutcome, HomeChangeSummary } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';

const TONES: Partial<Record<CallOutcome['state'], string>> = { ran: 'good', failed: 'bad', unknown: 'bad' };

/** False if it only ran actions, so that there is nothing to undo. */
export const hasEdits = ({ titles, calls = [], left_out: leftOut = [] }: HomeChangeSummary) =>
  titles.some((_, place) => !leftOut.includes(place) && !calls.some(({ item }) => item === place));

/** What was left out of a change, how its actions went, and why its chat did not go on. */
export function aftermath({ titles, calls = [], left_out: leftOut = [], carry_on }: HomeChangeSummary) {
  const call = ({ item, state, message }: CallOutcome) => html`<div class="called">
    <span class="grow">${revealed(titles[item] ?? '')}${message && html`<small>${revealed(message)}</small>`}</span>
    ${state === 'waiting' ? nothing : html`<span class="tag ${TONES[state] ?? ''}">${t(`home_changes.call.${state}`)}</span>`}
  </div>`;
  const left = leftOut.map((place) => titles[place]).join(', ');
  return html`${calls.filter(({ item, state }) => state !== 'waiting' && !leftOut.includes(item)).map(call)}
    ${left ? html`<p>${revealed(t('proposed.left_out', { title: left }))}</p>` : nothing}
    ${carry_on?.hindrance ? html`<small>${t('home_changes.not_resumed', { reason: carry_on.hindrance })}</small>` : nothing}`;
}

export const aftermathStyles = css`
  .called { display: flex; align-items: start; gap: 8px; }
`;
