// What the tabs of the Extensions screen share.
import { diffLines } from 'diff';
import { css, html, type LitElement } from 'lit';
import '../../components/callout.ts';
import { confirm } from '../../components/confirm.ts';
import '../../components/diff.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { fieldStyles } from '../../components/fields.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { Problem } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';

/** Past this many changed lines, comparing would hold up the page, and both texts are shown whole. */
const MAX_EDITS = 500;

export const warningsOf = (warnings: Problem[]) =>
  warnings.map(({ message }) => html`<cb-callout level="warning">${revealed(message)}</cb-callout>`);

export const button = (label: string, click: () => unknown, disabled = false) =>
  html`<button type="button" class="button" ?disabled=${disabled} @click=${click}>${label}</button>`;

/** A submit handler that is given the form. */
export const submitted = (take: (form: HTMLFormElement) => unknown) => (event: Event) => {
  event.preventDefault();
  take(event.target as HTMLFormElement);
};

export const confirmRemoval = (host: LitElement, name: string, text: string) =>
  confirm(host, { heading: t('extensions.confirm_remove', { name }), text, action: t('extensions.remove') });

export const sourceText = (label: string, text: string) =>
  html`<pre class="exact source" role="group" tabindex="0" aria-label=${label}>${revealed(text)}</pre>`;

export function difference(label: string, before: string, after: string) {
  const parts = diffLines(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const lines = parts.flatMap(({ value, added, removed }) => {
    const sign = (added && '+') || (removed && '-') || ' ';
    return value
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => `${sign} ${line}`);
  });
  return html`<cb-diff class="source" role="group" tabindex="0" aria-label=${label} .text=${lines.join('\n')}></cb-diff>`;
}

/** For an editor whose text was saved by someone else meanwhile. */
export const conflict = (saved: string, mine: string) =>
  html`<cb-callout level="warning" role="alert" heading=${t('extensions.conflict')}>${t('extensions.conflict_help')}</cb-callout>
    ${difference(t('extensions.conflict'), saved, mine)}`;

export const extensionStyles = [
  base,
  cardStyles,
  fieldStyles,
  exactTextStyles,
  css`
    :host { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; }
    h3 { font-size: 14px; }
    summary { padding: 4px 0; color: var(--cb-link); }
    .tight { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; }
    .actions { align-items: center; }
    .actions.start { justify-content: start; }
    .icon-button { color: var(--cb-muted); }
    .clamped { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 2; }
    .source { max-height: 420px; padding: 10px 0; overflow-y: auto; border-radius: 12px; background: var(--cb-tint); }
    pre.source { padding-inline: 14px; }
  `,
];
