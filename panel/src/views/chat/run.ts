import { mdiChevronRight, mdiFormatListChecks } from '@mdi/js';
import { html, nothing } from 'lit';
import { icon } from '../../components/icon.ts';
import type { Item } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';

/** The line that stands for a run of steps. A failure among them shows even while they are folded. */
export function runLine(run: Item[], open: boolean, toggle: () => void) {
  const counts = (['command', 'file_change', 'search'] as const).flatMap((kind) => {
    const count = run.filter((item) => item.kind === kind).length;
    return count ? t(`transcript.steps.${kind}`, { count }) : [];
  });
  const failed = run.filter(({ status }) => status === 'failed').length;
  return html`<button class="step run" aria-expanded=${open} @click=${toggle}>
    <span class="glyph">${icon(mdiFormatListChecks)}</span>
    <span class="verb">${t('transcript.steps', { count: run.length })}</span>
    ${counts.length ? html`<span class="truncate">(${counts.join(', ')})</span>` : nothing}
    ${failed ? html`<span class="outcome failed">${t('transcript.steps.failed', { count: failed })}</span>` : nothing}
    <span class="chevron">${icon(mdiChevronRight)}</span>
  </button>`;
}
