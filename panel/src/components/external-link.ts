import { html } from 'lit';
import { safeHref } from '../markdown/links.ts';

/** A link that opens in a new tab, or only its label when the address is not safe. */
export function externalLink(address: string, label: unknown) {
  const href = safeHref(address);
  return href ? html`<a href=${href} title=${href} target="_blank" rel="noopener noreferrer">${label}</a>` : label;
}
