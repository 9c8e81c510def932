import { css, html, nothing } from 'lit';
import '../../components/callout.ts';
import '../../components/diff.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import type { ChangedItem } from '../../data/contract.ts';
import { hasHidden } from '../../data/hidden-characters.ts';
import { t } from '../../strings/index.ts';

export function callout(heading: string, sentences: string[]) {
  if (!sentences.length) return nothing;
  return html`<cb-callout level="warning" heading=${heading}>
    ${sentences.map((sentence) => html`<p>${revealed(sentence)}</p>`)}
  </cb-callout>`;
}

/** Never cut short or given a scroll bar of its own. */
export function changedItem({ kind, title, file, line, diff: written, sensitive, warnings }: ChangedItem) {
  // A file that was saved on Windows would have a mark on every line.
  const diff = written.replaceAll('\r\n', '\n');
  return html`<div class="changed">
    <figure>
      <figcaption>
        <strong>${revealed(title)}</strong>
        ${file && html`<small>${revealed(line ? t('proposed.place', { file, line }) : file)}</small>`}
      </figcaption>
      <cb-diff .text=${diff}></cb-diff>
    </figure>
    ${hasHidden(diff) ? html`<cb-callout level="warning">${t('approval.hidden')}</cb-callout>` : nothing}
    ${callout(kind === 'call' ? t('proposed.call_sensitive') : t('proposed.sensitive'), sensitive)} ${callout(t('proposed.warnings'), warnings)}
  </div>`;
}

export const changedItemStyles = css`
  ${exactTextStyles}
  .changed { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; }
  .changed figure { margin: 0; padding: 10px 0 12px; border-radius: 12px; background: var(--cb-tint); }
  .changed figcaption { display: flex; flex-wrap: wrap; align-items: baseline; justify-content: space-between; gap: 0 12px; padding: 0 14px 6px; }
  .changed strong { font-weight: 500; }
`;
