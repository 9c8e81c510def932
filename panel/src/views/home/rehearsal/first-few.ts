import { html } from 'lit';
import { revealed } from '../../../components/exact-text.ts';
import { t } from '../../../strings/index.ts';
import { fold } from '../fold.ts';

/** The rest are folded away, unless the fold would stand for only one. */
export function firstFew<Each>(list: Each[], shown: number, draw: (each: Each) => unknown) {
  if (list.length <= shown + 1) return list.map(draw);
  const more = html`<span class="muted">${t('rehearsal.more', { count: list.length - shown })}</span>`;
  return [...list.slice(0, shown).map(draw), fold(more, () => list.slice(shown).map(draw))];
}

export const sentence = (text: string) => html`<p>${revealed(text)}</p>`;
