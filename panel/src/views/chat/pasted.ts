import { mdiClose, mdiTextBoxOutline } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { icon } from '../../components/icon.ts';
import { t } from '../../strings/index.ts';

/** A browser lays out every line of a field at once, so a longer paste is kept beside the field instead. */
export const LONG_PASTE = 10_000;
const GLIMPSE = 120;

export const joinParts = (...parts: string[]) => parts.filter(Boolean).join('\n\n');

export function pastedChip(text: string, language: string, remove: () => void) {
  if (!text) return nothing;
  const label = t('composer.pasted_remove');
  return html`<div class="pasted">
    ${icon(mdiTextBoxOutline)}
    <span>${t('composer.pasted', { count: text.length.toLocaleString(language) })}</span>
    <span class="truncate muted">${text.slice(0, GLIMPSE)}</span>
    <button class="icon-button" aria-label=${label} title=${label} @click=${remove}>${icon(mdiClose)}</button>
  </div>`;
}

export const pastedStyles = css`
  .pasted {
    --icon-size: 18px; --button-size: 32px;
    display: flex; align-items: center; gap: 8px; margin: 8px 8px 0; padding-inline-start: 10px;
    border-radius: 14px; background: var(--cb-tint); font-size: 13px;
  }
  .pasted .truncate { flex: 1; }
`;
