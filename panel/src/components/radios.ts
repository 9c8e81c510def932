import { html } from 'lit';
import { live } from 'lit/directives/live.js';

/** One choice among a few, each with a line of help. Needs `cardStyles`. */
export const radios = <Value extends string>(
  label: string,
  chosen: string | undefined,
  options: { value: Value; label: unknown; help: unknown }[],
  choose: (value: Value) => void,
) => html`<fieldset role="radiogroup" aria-label=${label}>
  ${options.map(
    (option) => html`<label class="row option">
      <input type="radio" name=${label} .checked=${live(option.value === chosen)} @change=${() => choose(option.value)}>
      <span class="grow">${option.label}<small>${option.help}</small></span>
    </label>`,
  )}
</fieldset>`;
