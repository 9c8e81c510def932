import { mdiChevronRight } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { icon } from '../../components/icon.ts';

/** A disclosure that has its content drawn only once it is open, since a big change has thousands of lines. */
@customElement('cb-fold')
class Fold extends LitElement {
  @property({ attribute: false }) label: unknown;
  @property({ type: Boolean }) open = false;
  @property({ attribute: false }) content: () => unknown = () => nothing;

  protected override createRenderRoot() {
    return this;
  }

  override render() {
    const toggled = (event: Event) => {
      this.open = (event.target as HTMLDetailsElement).open;
    };
    return html`<details .open=${this.open} @toggle=${toggled}>
      <summary>${icon(mdiChevronRight)}<span class="grow">${this.label}</span></summary>
      ${this.open ? html`<div class="folded">${this.content()}</div>` : nothing}
    </details>`;
  }
}

export const fold = (label: unknown, content: () => unknown, open = false) =>
  html`<cb-fold .label=${label} .content=${content} .open=${open}></cb-fold>`;

/** For the element that uses `fold`, whose styles then reach the content too. */
export const foldStyles = css`
  cb-fold { display: block; }
  cb-fold summary { display: flex; gap: 6px; padding: 6px 0; border-radius: 8px; list-style: none; }
  /* What the keyboard reaches must not lie under the buttons that stay in view. */
  cb-fold :is(summary, button) { scroll-margin-bottom: 140px; }
  cb-fold summary::-webkit-details-marker { display: none; }
  cb-fold summary > .icon { color: var(--cb-muted); }
  cb-fold [open] > summary > .icon { rotate: 90deg; }
  .folded { display: grid; grid-template-columns: minmax(0, 1fr); padding-bottom: 6px; }
  @media (pointer: coarse) { cb-fold summary { padding: 11px 0; } }
`;

declare global {
  interface HTMLElementTagNameMap {
    'cb-fold': Fold;
  }
}
