import { css } from 'lit';

/** Draws a checkbox with the role `switch` as one. */
export const switchStyles = css`
  .row input[role='switch'] {
    width: 40px; height: 24px; border-radius: 12px; appearance: none; cursor: inherit; transition: background-position 0.15s;
    background: radial-gradient(circle, #fff 8px, transparent 9px) left / 24px no-repeat color-mix(in srgb, var(--cb-text) 35%, transparent);
  }
  .row input[role='switch']:checked { background-color: var(--cb-fill); background-position: right; }
  input:disabled { opacity: 0.4; }
  @media (forced-colors: active) { .row input[role='switch'] { appearance: auto; } }
`;
