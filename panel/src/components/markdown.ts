import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import { BlockLexer } from '../markdown/blocks.ts';
import { renderToken } from '../markdown/render.ts';
import { codeBlockStyles } from './code-block.ts';
import { fileLinkStyles } from './file-link.ts';
import { base } from './styles.ts';

/** Text is added this much a frame at most, so that a burst of it cannot freeze the page. */
const FRAME_LENGTH = 3000;

@customElement('cb-markdown')
class Markdown extends LitElement {
  @property({ attribute: false }) text = '';
  /** With the workspace's path, links to its files open them. */
  @property({ attribute: false }) workspace: string | undefined;
  readonly #lexer = new BlockLexer();
  #shown = 0;
  #frame = 0;

  override connectedCallback(): void {
    super.connectedCallback();
    this.requestUpdate();
  }

  override render() {
    const { text, workspace } = this;
    this.#shown = Math.min(text.length, this.#shown + FRAME_LENGTH);
    cancelAnimationFrame(this.#frame);
    if (this.#shown < text.length && this.isConnected) this.#frame = requestAnimationFrame(() => this.requestUpdate());
    const blocks = this.#lexer.lex(text.slice(0, this.#shown));
    return html`${blocks.map((block) => guard([block, workspace], () => renderToken(block, workspace)))}`;
  }

  static override styles = [
    base,
    codeBlockStyles,
    fileLinkStyles,
    css`
      :host { display: block; line-height: 1.6; overflow-wrap: anywhere; }
      p, ul, ol, blockquote, .table, .code-block { margin: 12px 0 0; }
      [role='heading'] { margin-top: 22px; font-weight: 600; line-height: 1.3; }
      [aria-level='2'] { font-size: 1.4em; }
      [aria-level='3'] { font-size: 1.2em; }
      :host > :first-child, blockquote > :first-child, li > p:first-child { margin-top: 0; }
      .continued { margin-top: 0; }
      strong { font-weight: 600; }
      ul, ol { padding-inline-start: 26px; }
      li, li > ul, li > ol { margin-top: 4px; }
      li::marker { color: var(--cb-muted); }
      .task { list-style: none; }
      .task input { margin-inline: -21px 8px; }
      blockquote { padding-inline-start: 14px; border-inline-start: 3px solid var(--cb-line); color: var(--cb-muted); }
      hr { margin: 20px 0; border: 0; border-top: 1px solid var(--cb-line); }
      code { padding: 2px 5px; border-radius: 5px; background: var(--cb-tint); }
      .table { overflow-x: auto; border: 1px solid var(--cb-line); border-radius: 12px; }
      table { width: 100%; border-collapse: collapse; font-size: 14px; overflow-wrap: normal; }
      th, td { padding: 7px 14px; text-align: start; vertical-align: top; }
      th { background: var(--cb-tint); font-weight: 500; }
      td { border-top: 1px solid var(--cb-line); }
      .center { text-align: center; }
      .right { text-align: right; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-markdown': Markdown;
  }
}
