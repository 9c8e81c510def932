import { t } from '../../../strings/index.ts';
import type { Place } from './drawn-types.ts';

const TAG = 'cb-placeholder';
export const PLACEHOLDER_TYPE = `custom:${TAG}`;
const ADDRESSES_SHOWN = 3;

export type PlaceholderConfig = {
  type: typeof PLACEHOLDER_TYPE;
  place: Place;
  /** The type that it stands for. */
  names: string;
  /** A title, or an entity's id. */
  subject: string | undefined;
  addresses: string[];
  isStrategy?: true;
};

const STYLES = `
  :host {
    display: flex; flex-direction: column; justify-content: center; box-sizing: border-box; min-width: 0; overflow: hidden;
    padding: 2px 10px; border: 1px dashed var(--secondary-text-color); border-radius: 8px;
    color: var(--secondary-text-color); font: 12px / 1.4 var(--ha-font-family-body, sans-serif); overflow-wrap: anywhere;
  }
  :host([place='card']) {
    height: 100%; min-height: 56px; padding: 8px 12px; border-radius: var(--ha-card-border-radius, 12px);
    background: color-mix(in srgb, var(--card-background-color) 60%, transparent); text-align: center;
  }
  :host([place='row']) { min-height: 40px; }
  :host([place='strip']) { margin: 8px; padding-block: 12px; text-align: center; }
  :host([place='badge']) { min-height: 36px; border-radius: 18px; }
  b { color: var(--primary-text-color); font-size: 14px; font-weight: 500; }
  :host([place$='badge']) b { font-size: 12px; }`;

/** Defines, in the preview's window, what stands in for a part that is not drawn. */
export function definePlaceholder(stage: typeof window, nameOf: (subject: string) => string): void {
  class Placeholder extends stage.HTMLElement {
    readonly #root = this.attachShadow({ mode: 'open' });

    setConfig({ place, names, subject, addresses, isStrategy }: PlaceholderConfig): void {
      const element = (tag: string, textContent: string) =>
        Object.assign(stage.document.createElement(tag), { textContent });
      const more = addresses.length - ADDRESSES_SHOWN;
      const lines = [
        ...(isStrategy ? [t('view_preview.strategy')] : []),
        ...(subject ? [nameOf(subject)] : []),
        names ? t('view_preview.placeholder', { type: names }) : t('view_preview.placeholder.untyped'),
        ...addresses.slice(0, ADDRESSES_SHOWN),
        ...(more > 0 ? [t('home_changes.and_more', { count: more })] : []),
      ];
      const hasTitle = Boolean(isStrategy || subject);
      this.setAttribute('place', place);
      this.#root.replaceChildren(
        element('style', STYLES),
        ...lines.map((line, index) => element(hasTitle && index === 0 ? 'b' : 'span', line)),
      );
    }

    getCardSize = () => 2;
  }
  stage.customElements.define(TAG, Placeholder);
}
