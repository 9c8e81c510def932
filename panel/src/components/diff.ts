import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { styleMap } from 'lit/directives/style-map.js';
import { diffLines } from '../data/diff.ts';
import { exactTextStyles, revealed } from './exact-text.ts';

/** A wrapped line goes on further in than it began, so that it cannot pass for a line of an outer level. */
const hangOf = (line: string) => `${(/^.? {0,12}/.exec(line)?.[0].length ?? 0) + 2}ch`;

/** A unified diff or a Codex patch, whole, with hidden characters shown. */
@customElement('cb-diff')
class Diff extends LitElement {
  @property({ attribute: false }) text = '';

  override render() {
    return diffLines(this.text).map(
      ({ kind, text }) =>
        html`<div class="exact ${kind}" style=${styleMap({ '--hang': hangOf(text) })}>${revealed(text)}</div>`,
    );
  }

  static override styles = [
    exactTextStyles,
    css`
      :host { display: block; }
      div.exact { min-height: 1.55em; padding: 0 14px 0 calc(14px + var(--hang)); text-indent: calc(-1 * var(--hang)); }
      .added { background: color-mix(in srgb, var(--cb-success) 17%, transparent); }
      .removed { background: color-mix(in srgb, var(--cb-error) 15%, transparent); }
      .hunk { color: var(--cb-muted); }
      .file { font-weight: 700; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-diff': Diff;
  }
}
