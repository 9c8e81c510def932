import { mdiAlertOutline } from '@mdi/js';
import { css, html, nothing } from 'lit';

import { revealed } from '../../components/exact-text.ts';
import { icon } from '../../components/icon.ts';
import type { ChangedItem, NoteGroup } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';
import { fold } from './fold.ts';

const titleOf = (item: ChangedItem | undefined) => html`<small>${revealed(item?.title ?? '')}</small>`;

function note({ text, items: places }: NoteGroup['notes'][number], items: ChangedItem[]) {
  const titles = () => places.map((place) => titleOf(items[place]));
  if (places.length === 1) return html`<p class="note">${revealed(text)}${titles()}</p>`;
  return fold(html`${revealed(text)}<small>${t('digest.items', { count: places.length })}</small>`, titles);
}

function noteGroup({ text, notes }: NoteGroup, items: ChangedItem[]) {
  const each = () => notes.map((one) => note(one, items));
  if (notes.length === 1) return each();
  const count = new Set(notes.flatMap((one) => one.items)).size;
  const size = t(count === 1 ? 'digest.like_notes_once' : 'digest.like_notes', { notes: notes.length, count });
  return fold(html`${revealed(text)}<small>${size}</small>`, each);
}

/** What is said of all the items of a big change, each thing once, with the items that it is said of. */
export function noteGroups(heading: string, groups: NoteGroup[], items: ChangedItem[]) {
  if (!groups.length) return nothing;
  return html`<section class="notes" aria-label=${heading}>
    <h3>${icon(mdiAlertOutline)}${heading}</h3>
    ${groups.map((group) => noteGroup(group, items))}
  </section>`;
}

export const noteGroupStyles = css`
  .notes { padding: 10px 12px 6px; border-radius: 12px; background: color-mix(in srgb, var(--cb-warning) 12%, transparent); }
  .notes h3 { display: flex; gap: 6px; padding-bottom: 2px; }
  .notes h3 .icon { color: var(--cb-warning); }
  .notes .note { padding: 6px 0; padding-inline-start: 26px; }
  .notes .folded { padding-inline-start: 13px; }
  .notes .folded > small { padding-inline-start: 13px; }
`;
