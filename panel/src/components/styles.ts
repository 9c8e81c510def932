import { css } from 'lit';

/** Set once, on the panel: Home Assistant's theme, with a fallback for each variable. */
export const theme = css`
  :host {
    --cb-text: var(--primary-text-color, #212121);
    --cb-muted: var(--secondary-text-color, #5e5e5e);
    --cb-surface: var(--card-background-color, #fff);
    --cb-side: var(--primary-background-color, #fafafa);
    --cb-line: var(--divider-color, #0000001f);
    --cb-accent: var(--primary-color, #009ac7);
    --cb-error: var(--error-color, #db4437);
    --cb-warning: var(--warning-color, #ffa600);
    --cb-success: var(--success-color, #43a047);
    /* The accent alone is too pale for text, and as a ground for white text. */
    --cb-link: color-mix(in srgb, var(--cb-accent) 70%, var(--cb-text));
    --cb-fill: color-mix(in srgb, var(--cb-accent) 78%, #000);
    --cb-tint: color-mix(in srgb, var(--cb-text) 5%, transparent);
    --cb-hover: color-mix(in srgb, var(--cb-text) 9%, transparent);
    --cb-code: var(--ha-font-family-code, monospace);
    --cb-header: var(--header-height, 56px);
    --cb-column: 768px;
    color: var(--cb-text);
    font: 14px / 1.5 var(--ha-font-family-body, Roboto, system-ui, sans-serif);
  }
`;

/** Controls that every element shares. */
export const base = css`
  *, *::before, *::after { box-sizing: border-box; scrollbar-width: thin; scrollbar-color: var(--cb-line) transparent; }
  :focus-visible { outline: 2px solid var(--cb-accent); outline-offset: -2px; }
  h1, h2, h3, p { margin: 0; }
  h1, h2, h3 { font-weight: 500; }
  a { color: var(--cb-link); text-underline-offset: 2px; }
  code, pre { font-family: var(--cb-code); font-size: 13px; }
  button, select, textarea { padding: 0; border: 0; background: none; color: inherit; font: inherit; }
  button, select, summary { cursor: pointer; }
  :disabled { cursor: default; }
  [data-settling] { pointer-events: none; }
  button:disabled { opacity: 0.45; }
  .icon { flex: none; width: var(--icon-size, 20px); height: var(--icon-size, 20px); fill: currentColor; }
  .muted { color: var(--cb-muted); }
  .truncate { min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .button {
    display: inline-flex; flex: none; align-items: center; justify-content: center; gap: 8px;
    min-height: 36px; padding: 0 16px; border: 1px solid var(--cb-line); border-radius: 22px;
    color: inherit; font-weight: 500; text-decoration: none;
  }
  .icon-button {
    display: inline-grid; flex: none; place-items: center; border-radius: 50%; color: inherit;
    width: var(--button-size, 40px); height: var(--button-size, 40px);
  }
  :is(.button, .icon-button):hover:not(:disabled, .primary) { background-color: var(--cb-hover); }
  .primary { border-color: transparent; background: var(--cb-fill); color: var(--text-primary-color, #fff); outline-offset: 2px; }
  .primary:hover:not(:disabled) { filter: brightness(1.1); }
  .badge {
    min-width: 18px; padding: 0 5px; border-radius: 9px; background: var(--cb-fill); color: var(--text-primary-color, #fff);
    font-size: 12px; font-weight: 500; line-height: 18px; text-align: center;
  }
  .icon-button:has(.badge) { position: relative; }
  .icon-button .badge { position: absolute; top: 0; inset-inline-end: 0; }
  .spinner {
    flex: none; width: 14px; height: 14px; border-radius: 50%;
    border: 2px solid var(--cb-line); border-top-color: var(--cb-accent); animation: spin 0.9s linear infinite;
  }
  .hero { display: grid; justify-items: center; gap: 12px; margin: auto; padding: 24px 16px; text-align: center; }
  .hero h2 { font-size: 24px; line-height: 1.25; }
  .hero > p { max-width: 420px; font-size: 15px; text-wrap: balance; }
  .mark {
    --icon-size: 28px;
    display: grid; place-items: center; width: 56px; height: 56px; margin-bottom: 4px; border-radius: 18px;
    background: color-mix(in srgb, var(--cb-accent) 14%, transparent); color: var(--cb-link);
  }
  @keyframes spin { to { rotate: 1turn; } }
  @media (prefers-reduced-motion: reduce) { * { animation: none !important; transition: none !important; } }
`;
