import { css, html, nothing } from 'lit';

/** The parts of one screen, each with its own address. */
export const tabs = (label: string, links: { href: string; label: string; current: boolean }[]) =>
  html`<nav aria-label=${label}>
    ${links.map((link) => html`<a href=${link.href} aria-current=${link.current ? 'page' : nothing}>${link.label}</a>`)}
  </nav>`;

export const tabStyles = css`
  :host { scrollbar-gutter: stable; }
  nav { display: flex; flex-wrap: wrap; }
  nav a { flex: 1; padding: 11px 8px; box-shadow: inset 0 -1px var(--cb-line); color: var(--cb-muted); font-weight: 500; text-align: center; text-decoration: none; white-space: nowrap; }
  nav a:hover { color: var(--cb-text); }
  nav a[aria-current] { box-shadow: inset 0 -2px var(--cb-accent); color: var(--cb-link); }
  /* Five or more make even rows on a phone, where one left alone in a row would look like a heading. */
  @media (max-width: 480px) { nav:has(a:nth-of-type(5)) a { flex-basis: 33%; } }
`;
