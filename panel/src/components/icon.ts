import { html } from 'lit';

export const icon = (path: string) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${path}></path></svg>`;

export const iconButton = (path: string, label: string, onClick: () => void) =>
  html`<button type="button" class="icon-button" aria-label=${label} title=${label} @click=${onClick}>${icon(path)}</button>`;

export const iconLink = (path: string, label: string, href: string, badge?: unknown) =>
  html`<a class="icon-button" href=${href} aria-label=${label} title=${label}>${icon(path)}${badge}</a>`;

export const spinner = html`<span class="spinner" aria-hidden="true"></span>`;
