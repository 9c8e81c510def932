import { css } from 'lit';

export const changeStyles = css`
  :host { --icon-size: 18px; display: block; min-width: 0; font-size: 14px; }
  summary, .line { display: flex; align-items: center; gap: 8px; min-height: 40px; padding: 0 12px; list-style: none; }
  summary::-webkit-details-marker { display: none; }
  summary:hover { background: var(--cb-tint); }
  summary .icon { color: var(--cb-muted); transition: rotate 0.15s; }
  [open] > summary .icon { rotate: 90deg; }
  .card { overflow: hidden; border: 1px solid var(--cb-line); border-radius: 12px; }
  .file { border-top: 1px solid var(--cb-line); }
  .grow { flex: 1; }
  .tag { flex: none; padding: 1px 8px; border-radius: 10px; background: var(--cb-hover); font-size: 12px; }
  .card p, .card cb-callout { margin: 8px 12px; }
  cb-diff { padding-bottom: 8px; }
`;
