import { mdiChevronRight } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { fileLink } from '../../components/file-link.ts';
import { icon, spinner } from '../../components/icon.ts';
import type { Item } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';

export function outcome(item: Item) {
  if (item.kind === 'command' && item.exit_code) {
    return html`<span class="outcome failed">${t('chat.item.exit_code', { code: item.exit_code })}</span>`;
  }
  if (item.status === 'running' || item.status === 'completed') return nothing;
  return html`<span class="outcome ${item.status}">${t(`chat.item.${item.status}`)}</span>`;
}

/** One line for something that Codex did on the way to its answer. */
export const step = (item: Item, iconPath: string, verb: string, subject?: string, isFile = false) =>
  html`<span class="glyph">${item.status === 'running' ? spinner : icon(iconPath)}</span>
    <span class="verb">${verb}</span>
    ${subject ? html`<code class="truncate" title=${subject}>${isFile ? fileLink(subject, subject) : subject}</code>` : nothing} ${outcome(item)}`;

export const foldingStep = (line: unknown) =>
  html`<summary class="step">${line}<span class="chevron">${icon(mdiChevronRight)}</span></summary>`;

export const stepStyles = css`
  .step { --icon-size: 18px; display: flex; align-items: center; gap: 8px; min-height: 30px; color: var(--cb-muted); font-size: 14px; }
  .step code { color: var(--cb-text); }
  .step .file-link { display: block; max-width: 100%; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .glyph, .chevron { display: grid; flex: none; place-items: center; width: 18px; }
  .verb { flex: none; }
  .run { width: calc(100% + 12px); }
  summary.step, .run { margin: 0 -6px; padding: 0 6px; border-radius: 8px; list-style: none; }
  @media (hover: hover) { :is(summary.step, .run):hover { background: var(--cb-tint); } }
  summary::-webkit-details-marker { display: none; }
  .chevron { margin-inline-start: -4px; transition: rotate 0.15s; }
  [open] > summary .chevron, [aria-expanded='true'] > .chevron { rotate: 90deg; }
  .outcome { flex: none; padding: 1px 8px; border-radius: 10px; background: var(--cb-tint); color: var(--cb-text); font-size: 12px; }
  .outcome.failed { background: color-mix(in srgb, var(--cb-error) 16%, transparent); }
`;
