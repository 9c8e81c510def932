import { mdiAlertCircleOutline, mdiCheckCircleOutline, mdiClockOutline, mdiMinusCircleOutline } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { revealed } from '../../components/exact-text.ts';
import { icon } from '../../components/icon.ts';
import type { HomeChangeOutcome } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { fold } from './fold.ts';

type Run = HomeChangeOutcome['runs'][number];

const MOST_LISTED = 3;
const ICONS = {
  failed: mdiAlertCircleOutline,
  stopped: mdiMinusCircleOutline,
  ran: mdiCheckCircleOutline,
  not_triggered: mdiClockOutline,
};

/** How each automation and script has run since a change. Failures come first, and many of a kind are folded. */
export function changeRuns(runs: Run[], session: Session) {
  const line = ({ name, state, at, error }: Run) => html`<div class="run ${state}">
    ${icon(ICONS[state])}
    <div class="grow">
      ${runs.length > 1 ? html`${revealed(name)}: ` : nothing}${t(`home_changes.run.${state}`, { time: at ? formatDateTime(at, session.hass()) : '' })}
      ${error && html`<small>${revealed(error)}</small>`}
    </div>
  </div>`;
  return (Object.keys(ICONS) as Run['state'][]).map((state) => {
    const alike = runs.filter((run) => run.state === state);
    if (alike.length <= MOST_LISTED) return alike.map(line);
    return fold(t(`home_changes.runs.${state}`, { count: alike.length }), () => alike.map(line), state === 'failed');
  });
}

export const changeRunStyles = css`
  .run { display: flex; align-items: start; gap: 8px; }
  .folded > .run { padding: 3px 0; }
  .run .icon { color: var(--cb-muted); }
  .ran .icon { color: var(--cb-success); }
  .failed .icon { color: var(--cb-error); }
`;
