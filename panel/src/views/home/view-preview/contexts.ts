import { words } from './config.ts';

type Hass = Record<string, unknown>;
type Receive = (value: unknown, unsubscribe?: () => void) => void;
interface ContextRequest extends Event {
  context: unknown;
  callback: Receive;
  subscribe?: boolean;
}

/** Each of these is a few members of `hass`, under their own names. */
const GROUPS = words('hassApi hassConfig hassConnection hassFormatters hassInternationalization hassRegistries hassUi');
const OTHERS: Hass = { labels: [], reducedMotion: true };

/** Home Assistant's elements ask their ancestors for parts of `hass`. In the preview, this is all that answers. */
export class Contexts {
  readonly #subscribers = new Map<Receive, { name: string; value: unknown; unsubscribe: () => void }>();
  #hass: Hass = {};
  /** No group holds the states, so a new state need not have every element drawn again. */
  #groups: Hass = {};

  constructor(root: EventTarget) {
    root.addEventListener('context-request', (event) => {
      const { context, callback, subscribe } = event as ContextRequest;
      const name = String(context);
      const value = this.#valueOf(name);
      if (value === undefined) return;
      if (!subscribe) return callback(value);
      const unsubscribe = this.#subscribers.get(callback)?.unsubscribe ?? (() => this.#subscribers.delete(callback));
      this.#subscribers.set(callback, { name, value, unsubscribe });
      callback(value, unsubscribe);
    });
  }

  provide(hass: Hass): void {
    if (Object.keys(hass).some((name) => name !== 'states' && hass[name] !== this.#hass[name])) this.#groups = hass;
    this.#hass = hass;
    for (const [receive, subscriber] of this.#subscribers) {
      const value = this.#valueOf(subscriber.name);
      if (value === subscriber.value) continue;
      subscriber.value = value;
      receive(value, subscriber.unsubscribe);
    }
  }

  #valueOf(name: string): unknown {
    return GROUPS.has(name) ? this.#groups : (this.#hass[name] ?? OTHERS[name]);
  }
}
