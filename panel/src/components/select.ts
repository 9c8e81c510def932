import { mdiChevronDown } from '@mdi/js';
import { css, html } from 'lit';
import { live } from 'lit/directives/live.js';
import { icon } from './icon.ts';

interface Option<Value> {
  value: Value;
  label: string;
  help?: string;
}

/** A quiet pill as wide as its choice. The browser's own select lies over it, for keyboards and phones. */
export function select<Value extends string>(
  label: string,
  value: Value,
  options: Option<Value>[],
  onChange: (value: Value) => void,
) {
  const chosen = options.find((option) => option.value === value);
  const changed = (event: Event) => onChange((event.target as HTMLSelectElement).value as Value);
  return html`<span class="select" title=${chosen?.help ? `${label}: ${chosen.help}` : label}>
    <span class="truncate" aria-hidden="true">${chosen?.label}</span>${icon(mdiChevronDown)}
    <select aria-label=${label} @change=${changed}>
      ${options.map(
        (option) =>
          html`<option value=${option.value} title=${option.help ?? ''} .selected=${live(option === chosen)}>${option.label}</option>`,
      )}
    </select>
  </span>`;
}

export const selectStyles = css`
  .select {
    --icon-size: 16px;
    position: relative; display: inline-flex; align-items: center; gap: 1px; min-width: 0; height: 36px;
    padding-inline: 8px 4px; border-radius: 10px; color: var(--cb-muted); font-size: 13px;
  }
  .select:hover { background: var(--cb-tint); color: var(--cb-text); }
  .select:has(:focus-visible) { outline: 2px solid var(--cb-accent); outline-offset: -2px; }
  .select select { position: absolute; inset: 0; width: 100%; opacity: 0; font-size: 16px; }
  .select option { background: var(--cb-surface); color: var(--cb-text); font-size: 14px; }
`;
