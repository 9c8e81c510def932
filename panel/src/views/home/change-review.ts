import { css, html, nothing } from 'lit';
import { problemCallout } from '../../components/callout.ts';
import type { ChangeDigest, ChangedItem, Problem } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';
import { cautions } from './cautions.ts';
import { changedItem, changedItemStyles } from './changed-items.ts';
import './edit-group.ts';
import { foldStyles } from './fold.ts';
import { noteGroupStyles, noteGroups } from './note-groups.ts';
import { restartNotice } from './restart.ts';

interface Reviewed {
  items: ChangedItem[];
  digest: ChangeDigest;
  left_out?: number[] | undefined;
}

/** Its rehearsal comes before the diffs. In a big one, what is sensitive comes first, and what repeats last. */
function edits({ items, digest }: Reviewed, rehearsal: unknown) {
  const alone = digest.alone.flatMap((place) => items[place] ?? []).map(changedItem);
  if (!digest.gist) return [rehearsal, alone];
  const sensitive = noteGroups(t('proposed.sensitive'), digest.sensitive, items);
  const warnings = noteGroups(t('digest.warnings'), digest.warnings, items);
  if (!digest.groups.length) return [sensitive, rehearsal, warnings, alone];
  return html`${sensitive} ${rehearsal}
    ${alone.length ? html`<h3>${t('digest.alone')}</h3>${alone}` : nothing}
    ${warnings}
    <h3>${t('digest.groups')}</h3>
    ${digest.groups.map((group) => html`<cb-edit-group .group=${group} .items=${items}></cb-edit-group>`)}`;
}

function calls(items: ChangedItem[]) {
  const called = items.filter(({ kind }) => kind === 'call');
  if (!called.length) return nothing;
  return html`<div>
      <h3>${called.length < items.length ? t('proposed.calls') : t('proposed.calls_alone')}</h3>
      <small>${t('proposed.calls_help')}</small>
    </div>
    ${called.map(changedItem)}`;
}

/** What a change, or its Undo, does. What was rehearsed or drawn of the whole is not shown for a part. */
export function changeReview({ items: all, digest, left_out: leftOut = [] }: Reviewed, rehearsal: unknown = nothing) {
  const items = all.map((item, place) =>
    leftOut.includes(place) ? { ...item, title: t('proposed.left_out', { title: item.title }) } : item,
  );
  const chosen = all.filter((_, place) => !leftOut.includes(place));
  const isPartial = leftOut.some((place) => all[place]?.kind !== 'call');
  return [
    cautions(chosen),
    restartNotice(chosen),
    edits({ items, digest }, isPartial ? html`<cb-callout>${t('proposed.partial')}</cb-callout>` : rehearsal),
    calls(items),
  ];
}

/** A small change is read to its end, where its buttons are. A big one's stay in view, and say how much they decide. */
export const decisionBar = (gist: string | null, problem: Problem | undefined, buttons: unknown) =>
  html`<div class="actions ${gist ? 'within-reach' : ''}">
    ${gist ? html`<p class="gist">${gist}</p>` : nothing}${buttons}${problemCallout(problem)}
  </div>`;

export const changeReviewStyles = [
  changedItemStyles,
  foldStyles,
  noteGroupStyles,
  css`
    h3 { font-size: 14px; }
    .within-reach {
      position: sticky; bottom: 0; z-index: 1; align-items: center; margin: 0 -4px -10px; padding: 10px 4px;
      border-top: 1px solid var(--cb-line); background: var(--cb-surface);
    }
    .actions > cb-callout { flex-basis: 100%; }
    .gist { flex: 1 1 240px; font-weight: 500; }
  `,
];
