import { css, html } from 'lit';
import { fire } from './element.ts';

/** Opens a file of the chat's workspace. */
export function fileLink(path: string, label: unknown) {
  const open = (event: Event) => fire(event.currentTarget as HTMLElement, 'cb-open-file', path);
  return html`<button class="file-link" title=${path} @click=${open}>${label}</button>`;
}

export const fileLinkStyles = css`
  .file-link { color: var(--cb-link); text-align: start; text-decoration: underline; text-underline-offset: 2px; }
`;

declare global {
  interface HTMLElementEventMap {
    'cb-open-file': CustomEvent<string>;
  }
}
