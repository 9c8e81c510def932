import type { HassEntity } from 'home-assistant-js-websocket';
import type { Hass } from '../../../data/hass.ts';
import type { Config } from './config.ts';
import { Contexts } from './contexts.ts';
import { InertHass } from './inert-hass.ts';
import { definePlaceholder } from './placeholder.ts';
import { CHANGED, type SafeView } from './safe-view.ts';
import { loadDashboardElements } from './stage-page.ts';

export interface Box {
  top: number;
  left: number;
  width: number;
  height: number;
}

export const nameIn = ({ states }: Hass, subject: string) => states[subject]?.attributes.friendly_name ?? subject;

/** Lets a card be drawn for a helper or sensor that the same proposal makes. */
function unknownEntity(entity_id: string): HassEntity {
  const now = new Date().toISOString();
  const context = { id: '', user_id: null, parent_id: null };
  const name = entity_id.replace(/.*\./, '').replaceAll('_', ' ');
  const attributes = { friendly_name: name.charAt(0).toUpperCase() + name.slice(1) };
  return { entity_id, state: 'unknown', attributes, last_changed: now, last_updated: now, context };
}

function* changedWithin(root: ParentNode): Generator<Element> {
  for (const element of root.querySelectorAll<Element & { config?: Config }>('*')) {
    if (element.matches('hui-card, hui-badge') && element.config?.[CHANGED]) yield element;
    else if (element.shadowRoot) yield* changedWithin(element.shadowRoot);
  }
}

/** Home Assistant's own view element, in the preview's window. */
export class Stage {
  readonly #page: Document;
  readonly #real: () => Hass;
  readonly #inert: InertHass;
  readonly #contexts: Contexts;
  #view: HTMLElement | undefined;
  #shown: Hass | undefined;
  #narrow = false;
  #coming: HassEntity[] = [];

  static async open(frame: HTMLIFrameElement, real: () => Hass): Promise<Stage> {
    const stage = frame.contentWindow as typeof window;
    await Promise.all([loadDashboardElements(stage), real().loadFragmentTranslation('lovelace')]);
    definePlaceholder(stage, (subject) => nameIn(real(), subject));
    return new Stage(stage.document, real);
  }

  private constructor(page: Document, real: () => Hass) {
    this.#page = page;
    this.#real = real;
    this.#inert = new InertHass(real);
    this.#contexts = new Contexts(page.body);
  }

  /** It takes a `SafeView`, so that nothing else can be drawn. */
  draw({ config: view, newEntities }: SafeView, narrow: boolean): void {
    this.clear();
    const config = { views: [view] };
    const lovelace = { config, rawConfig: config, mode: 'yaml', urlPath: null, editMode: false, embedded: true };
    this.#narrow = narrow;
    this.#coming = [...newEntities].map(unknownEntity);
    this.#view = Object.assign(this.#page.createElement('hui-view'), { lovelace, index: 0, narrow });
    this.refresh();
    this.#page.body.append(this.#view);
  }

  /** Brings the states and the theme up to date. */
  refresh(): void {
    const real = this.#real();
    if (!this.#view || real === this.#shown) return;
    if (real.themes !== this.#shown?.themes) this.#copyTheme();
    this.#shown = real;
    const hass = { ...this.#inert.now(this.#coming), narrowViewport: this.#narrow };
    this.#contexts.provide(hass);
    Object.assign(this.#view, { hass });
  }

  clear(): void {
    this.#view?.remove();
    this.#view = undefined;
    this.#shown = undefined;
    this.#inert.endSubscriptions();
  }

  get height(): number {
    return this.#page.body.offsetHeight;
  }

  /** Where the changed cards and badges are, from the top down. */
  get changes(): Box[] {
    return [...changedWithin(this.#page.body)]
      .flatMap((element) => element.firstElementChild?.getBoundingClientRect() ?? [])
      .filter(({ height }) => height > 0)
      .map(({ top, left, width, height }) => ({ top, left, width, height }))
      .sort((one, other) => one.top - other.top);
  }

  /** Calls back whenever the height changes. */
  watch(resized: () => void): void {
    new (this.#page.defaultView as typeof window).ResizeObserver(resized).observe(this.#page.body);
  }

  /** Home Assistant keeps the person's theme in variables on the root element. */
  #copyTheme(): void {
    const [from, to] = [document.documentElement, this.#page.documentElement];
    to.removeAttribute('style');
    for (const name of from.style) {
      if (name.startsWith('--')) to.style.setProperty(name, from.style.getPropertyValue(name));
    }
    to.lang = from.lang;
    to.dir = from.dir;
  }
}
