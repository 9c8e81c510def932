import { css, html } from 'lit';

export const linkRow = (href: string, title: string, aside: unknown, detail?: unknown) => html`<li><a href=${href}>
  <span class="line"><span class="truncate grow" dir="auto">${title}</span><small>${aside}</small></span>${detail}
</a></li>`;

/** For `<ul class="links">`. */
export const linkRowStyles = css`
  .links { margin: 0 -10px; padding: 0; list-style: none; }
  .links a { display: block; padding: 11px 10px; border-radius: 10px; color: inherit; text-decoration: none; }
  .links a:hover { background: var(--cb-tint); }
  .line { display: flex; align-items: baseline; gap: 12px; }
  .line .grow { font-weight: 500; }
  .line small { flex: none; }
  .more { justify-self: center; }
`;
