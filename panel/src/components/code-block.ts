import { css, html } from 'lit';
import './copy-button.ts';
import { highlight, highlightStyles } from './highlight.ts';

export const codeBlock = (text: string, caption: string, copyLabel: string, language = '') =>
  html`<div class="code-block">
    <div class="caption"><span class="truncate">${caption}</span><cb-copy-button .text=${text} label=${copyLabel}></cb-copy-button></div>
    <pre tabindex="0" dir="ltr">${highlight(text, language)}</pre>
  </div>`;

export const codeBlockStyles = css`
  ${highlightStyles}
  .code-block { overflow: hidden; border-radius: 12px; background: var(--cb-tint); }
  .code-block .caption {
    display: flex; align-items: center; justify-content: space-between; padding: 2px 4px 0 14px;
    color: var(--cb-muted); font-size: 12px;
  }
  .code-block pre { margin: 0; padding: 0 14px 12px; overflow: auto; line-height: 1.55; }
`;
