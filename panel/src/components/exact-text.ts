import { css, html } from 'lit';
import { codePointName, splitHidden } from '../data/hidden-characters.ts';
import { t } from '../strings/index.ts';

/** Text with each hidden character replaced by its name. */
export const revealed = (text: string) =>
  splitHidden(text).map((part, index) =>
    index % 2 ? html`<mark class="hidden-character" title=${t('exact.hidden')}>${codePointName(part)}</mark>` : part,
  );

/** `.exact` wraps, so nothing hides past the edge, and keeps characters in the order in which a program reads them. */
export const exactTextStyles = css`
  .exact {
    margin: 0; font: 13px / 1.55 var(--cb-code); white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4;
    direction: ltr; unicode-bidi: bidi-override; text-align: left;
  }
  .hidden-character {
    margin: 0 1px; padding: 0 4px; border: 1px solid var(--cb-warning); border-radius: 4px; color: var(--cb-text);
    background: color-mix(in srgb, var(--cb-warning) 22%, transparent); font: 11px var(--cb-code); white-space: nowrap;
  }
`;
