import { css } from 'lit';

/** Cards, their rows, and form fields. */
export const cardStyles = css`
  .stack, .card { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; overflow-wrap: anywhere; }
  .card { gap: 12px; padding: 16px 20px; border: 1px solid var(--cb-line); border-radius: 16px; font-size: 14px; }
  .card h2 { font-size: 16px; }
  .rows { margin: 0; padding: 0; list-style: none; }
  .row { display: flex; align-items: center; gap: 12px; min-height: 44px; }
  .rows > * { padding: 10px 0; border-top: 1px solid var(--cb-line); }
  .rows > :last-child { padding-bottom: 0; }
  .grow { flex: 1; min-width: 0; }
  small { display: block; color: var(--cb-muted); font-size: 13px; }
  .actions { display: flex; flex-wrap: wrap; justify-content: end; gap: 8px; }
  .tag { flex: none; padding: 1px 8px; border-radius: 10px; background: var(--cb-hover); font-size: 12px; white-space: nowrap; }
  .tag.good { background: color-mix(in srgb, var(--cb-success) 20%, transparent); }
  .tag.bad { background: color-mix(in srgb, var(--cb-error) 20%, transparent); }
  input:is([type='radio'], [type='checkbox']) { flex: none; width: 18px; height: 18px; margin: 0; accent-color: var(--cb-fill); outline-offset: 2px; }
  label:has(:enabled) { cursor: pointer; }
  fieldset { display: grid; gap: 8px; min-width: 0; margin: 0; padding: 0; border: 0; }
  .option { padding: 8px 12px; border: 1px solid var(--cb-line); border-radius: 12px; }
  .option:has(:checked) { border-color: var(--cb-accent); background: color-mix(in srgb, var(--cb-accent) 8%, transparent); }
  .field {
    width: 100%; min-height: 44px; padding: 8px 12px; border: 1px solid var(--cb-line); border-radius: 12px;
    background: var(--cb-surface); color: inherit; font: inherit;
  }
  .field::placeholder { color: var(--cb-muted); }
  /* Below 16px, iOS zooms in on a focused field. */
  @media (pointer: coarse) { .field { font-size: 16px; } .button { min-height: 44px; } }
  @media (max-width: 600px) { .card { padding: 14px; } }
`;

/** A screen that is one scrolling column of cards. */
export const pageStyles = [
  cardStyles,
  css`
    :host { display: flex; flex: 1; flex-direction: column; overflow-y: auto; }
    .page { width: min(100%, var(--cb-column)); margin: 0 auto; padding: 16px 12px 32px; }
  `,
];
