import { html, nothing } from 'lit';
import type { MarkedToken, Token, Tokens } from 'marked';
import { codeBlock } from '../components/code-block.ts';
import { externalLink } from '../components/external-link.ts';
import { fileLink } from '../components/file-link.ts';
import { t } from '../strings/index.ts';
import { chart, codeOrChip, dialogButton, textWithChips } from './home.ts';
import { workspacePath } from './links.ts';
import type { Block } from './long-blocks.ts';

const MAX_DEPTH = 40;
const entities = new Map<string, string>();

/** The browser's parser knows every entity name. It is shown the name alone, never the text around it. */
function decodeEntities(text: string): string {
  return text.replace(/&[a-z][a-z\d]{1,31};/gi, (entity) => {
    const decoded = entities.get(entity) ?? new DOMParser().parseFromString(entity, 'text/html').body.textContent;
    entities.set(entity, decoded);
    return decoded;
  });
}

function table({ header, rows }: Tokens.Table, render: (tokens: Token[]) => unknown) {
  const cell = ({ header, align, tokens }: Tokens.TableCell) =>
    header
      ? html`<th class=${align ?? nothing}>${render(tokens)}</th>`
      : html`<td class=${align ?? nothing}>${render(tokens)}</td>`;
  return html`<div class="table" role="group" aria-label=${t('markdown.table')} tabindex="0">
    <table>
      <thead><tr>${header.map(cell)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>`)}</tbody>
    </table>
  </div>`;
}

function code({ text, lang }: Tokens.Code) {
  const language = lang?.split(/\s/)[0] ?? '';
  const block = codeBlock(text, language, t('markdown.copy_code'), language);
  if (language === 'open') return dialogButton(text, block);
  return language === 'chart' ? chart(text, block) : block;
}

/** The model's words only ever become text nodes: the panel shares an origin with the administrator's tokens. */
export function renderToken(anyToken: Block, workspace?: string, depth = 0): unknown {
  const token = anyToken as MarkedToken;
  if (depth > MAX_DEPTH) return token.raw;
  const render = (tokens: Token[]) => tokens.map((child) => renderToken(child, workspace, depth + 1));
  const part = anyToken.continued ? 'continued' : nothing;
  const link = (href: string, label: unknown) => {
    const path = workspace && workspacePath(href, workspace);
    return path ? fileLink(path, label) : externalLink(href, label);
  };
  switch (token.type) {
    case 'space':
    case 'def':
      return nothing;
    case 'paragraph':
      return html`<p class=${part} dir="auto">${render(token.tokens)}</p>`;
    case 'heading':
      // The screen's own title is the only heading of level one.
      return html`<div role="heading" dir="auto" aria-level=${Math.min(token.depth + 1, 6)}>${render(token.tokens)}</div>`;
    case 'blockquote':
      return html`<blockquote>${render(token.tokens)}</blockquote>`;
    case 'list':
      return token.ordered
        ? html`<ol class=${part} start=${token.start}>${render(token.items)}</ol>`
        : html`<ul class=${part}>${render(token.items)}</ul>`;
    case 'list_item':
      return html`<li class=${token.task ? 'task' : nothing}>${render(token.tokens)}</li>`;
    case 'checkbox':
      return html`<input type="checkbox" disabled .checked=${token.checked}
        aria-label=${t(token.checked ? 'markdown.task_done' : 'markdown.task_open')} />`;
    case 'table':
      return table(token, render);
    case 'code':
      return code(token);
    case 'hr':
      return html`<hr />`;
    case 'br':
      return html`<br />`;
    case 'strong':
      return html`<strong>${render(token.tokens)}</strong>`;
    case 'em':
      return html`<em>${render(token.tokens)}</em>`;
    case 'del':
      return html`<del>${render(token.tokens)}</del>`;
    case 'codespan':
      return codeOrChip(token.text);
    case 'link':
      return link(token.href, render(token.tokens));
    case 'image':
      // Loading an image would let a model send data out in its address.
      return link(token.href, t('markdown.image', { name: token.text || token.href }));
    case 'text':
      return token.tokens ? render(token.tokens) : textWithChips(decodeEntities(token.text));
    default:
      return token.text;
  }
}
