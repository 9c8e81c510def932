import { html, nothing } from 'lit';
import '../../components/callout.ts';
import { revealed } from '../../components/exact-text.ts';
import { t } from '../../strings/index.ts';
import { fold } from './fold.ts';

const MOST_LISTED = 5;

/** The items of a change that somebody has edited since. Needs `foldStyles`. */
export function editedSince(heading: string, titles: string[], role?: 'alert') {
  if (!titles.length) return nothing;
  const list = () => titles.map((title) => html`<p>${revealed(title)}</p>`);
  return html`<cb-callout level="warning" heading=${heading} role=${role ?? nothing}>
    ${titles.length > MOST_LISTED ? fold(t('home_changes.edited_count', { count: titles.length }), list) : list()}
  </cb-callout>`;
}
