import { css, html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';

export interface Choice<Value extends string = string> {
  value: Value;
  label: string;
}

/** A handler that hands on what a field now holds. */
export const typed =
  <Value extends string = string>(take: (value: Value) => void) =>
  (event: Event) =>
    take((event.target as HTMLInputElement).value as Value);

export const labelled = (label: string, control: unknown, help?: string) =>
  html`<div class="labelled"><label><span>${label}</span>${control}</label>${help ? html`<small>${help}</small>` : nothing}</div>`;

export const optionsOf = (choices: Choice[], chosen: string) =>
  choices.map(({ value, label }) => html`<option value=${value} .selected=${live(value === chosen)}>${label}</option>`);

export const dropdown = <Value extends string>(
  label: string,
  chosen: Value,
  choices: Choice<Value>[],
  choose: (value: Value) => void,
  help?: string,
) => labelled(label, html`<select class="field" @change=${typed(choose)}>${optionsOf(choices, chosen)}</select>`, help);

export const tick = (label: string, help: string | null, on: boolean, turn: (on: boolean) => void, disabled = false) =>
  html`<label class="row grow">
    <input type="checkbox" .checked=${live(on)} ?disabled=${disabled} @change=${() => turn(!on)}>
    <span class="grow">${label}${help ? html`<small>${help}</small>` : nothing}</span>
  </label>`;

/** Goes with `cardStyles`. A `.pair` sets fields side by side where there is room. */
export const fieldStyles = css`
  .labelled, .labelled label { display: grid; grid-template-columns: minmax(0, 1fr); align-content: start; gap: 4px; }
  .labelled span, legend { padding: 0; font-size: 13px; font-weight: 500; }
  .pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); gap: 12px; }
  textarea.field { resize: vertical; }
  .field.code { font-family: var(--cb-code); }
`;
