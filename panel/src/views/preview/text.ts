import { css, html, nothing } from 'lit';
import '../../components/callout.ts';
import { codeBlock, codeBlockStyles } from '../../components/code-block.ts';
import '../../components/markdown.ts';
import type { TextPreview } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';
import { tableOf } from './csv.ts';

const cutNote = (cut: boolean) => (cut ? html`<cb-callout>${t('preview.truncated')}</cb-callout>` : nothing);

function table({ text, truncated }: TextPreview, name: string) {
  const { rows, cut, badRow } = tableOf(text, truncated);
  if (badRow) {
    return html`<cb-callout level="warning">${t('preview.bad_quotes', { row: badRow })}</cb-callout>
      ${cutNote(truncated)}${codeBlock(text, '', t('common.copy'))}`;
  }
  const [head = [], ...body] = rows;
  return html`${cutNote(cut)}
    <div class="table" role="group" tabindex="0" aria-label=${t('preview.table', { name })}><table>
      <thead><tr>${head.map((cell) => html`<th scope="col" dir="auto">${cell}</th>`)}</tr></thead>
      <tbody>${body.map((row) => html`<tr>${row.map((cell) => html`<td dir="auto">${cell}</td>`)}</tr>`)}</tbody>
    </table></div>`;
}

/** A table, Markdown or code, by the file's name. */
export function renderText(preview: TextPreview, name: string) {
  const { text, truncated } = preview;
  const extension = /\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '';
  if (!text) return html`<p class="muted">${t('preview.empty')}</p>`;
  if (['csv', 'tsv'].includes(extension)) return table(preview, name);
  const isMarkdown = ['md', 'markdown'].includes(extension);
  return html`${cutNote(truncated)}
    ${isMarkdown ? html`<cb-markdown .text=${text}></cb-markdown>` : codeBlock(text, extension, t('common.copy'), extension)}`;
}

export const textStyles = [
  codeBlockStyles,
  css`
    .table { overflow: auto; border: 1px solid var(--cb-line); border-radius: 12px; }
    table { min-width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
    th, td { padding: 6px 12px; text-align: start; vertical-align: top; white-space: pre; }
    th { background: var(--cb-tint); font-weight: 500; }
    td { border-top: 1px solid var(--cb-line); }
  `,
];
