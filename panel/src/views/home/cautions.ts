import { html, nothing } from 'lit';
import '../../components/callout.ts';
import { revealed } from '../../components/exact-text.ts';
import type { ChangedItem } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';

const MOST_TITLES = 5;

function titlesOf(items: ChangedItem[]) {
  const more = items.length - MOST_TITLES;
  const titles = items.slice(0, MOST_TITLES).map(({ title }) => title);
  return html`<small>${revealed(titles.join(', '))} ${more > 0 ? t('home_changes.and_more', { count: more }) : nothing}</small>`;
}

function caution(heading: string, items: ChangedItem[], textsOf: (item: ChangedItem) => string[]) {
  const said = new Map<string, ChangedItem[]>();
  for (const item of items) for (const text of textsOf(item)) said.set(text, [...(said.get(text) ?? []), item]);
  if (said.size === 0) return nothing;
  return html`<cb-callout level="warning" heading=${heading}>
    ${[...said].map(([text, those]) => html`<p>${revealed(text)}${titlesOf(those)}</p>`)}
  </cb-callout>`;
}

/** What Undo cannot bring back and what would be dialled. It is never folded away, however the items are grouped. */
export const cautions = (items: ChangedItem[]) => [
  caution(t('proposed.irreversible'), items, ({ irreversible }) => (irreversible ? [irreversible] : [])),
  caution(t('proposed.addresses'), items, ({ addresses = [] }) => addresses),
];
