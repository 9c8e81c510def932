import type { HassEntity, MessageBase } from 'home-assistant-js-websocket';
import type { Hass } from '../../../data/hass.ts';
import { words } from './config.ts';
import { isPlainCondition } from './plain-condition.ts';

/** The members of `hass` that hold data, or put it into words. */
const LENT = words(`
  config services user userData systemData entities devices areas floors panels panelUrl themes selectedTheme connected
  language selectedLanguage locale translationMetadata localize loadBackendTranslation loadFragmentTranslation
  formatEntityState formatEntityStateToParts formatEntityAttributeValue formatEntityAttributeValueToParts
  formatEntityAttributeName formatEntityName`);

const READS = words(`
  frontend/get_icons sensor/numeric_device_classes config/entity_registry/get config/entity_registry/get_entries
  history/stream history/history_during_period logbook/event_stream recorder/get_statistics_metadata
  recorder/statistic_during_period recorder/statistics_during_period weather/subscribe_forecast todo/item/subscribe
  calendar/event/subscribe energy/get_prefs energy/info energy/fossil_energy_consumption energy/solar_forecast
  config/entity_registry/list config/auth/list trace/contexts`);

/** Pictures that people uploaded to Home Assistant. Any other may be a camera's, or come from elsewhere. */
export const UPLOADED_PICTURES = '/api/image/serve/';

export const isRead = (message: MessageBase) =>
  message.type === 'subscribe_condition' ? isPlainCondition(message.condition) : READS.has(message.type);

const refuse = () => Promise.reject({ code: 'not_allowed', message: 'This is only a preview.' });
const ignore = () => {};

function withoutPictures(entity: HassEntity): HassEntity {
  const { entity_picture, entity_picture_local, access_token, ...attributes } = entity.attributes;
  if (!entity_picture && !entity_picture_local && !access_token) return entity;
  const isUploaded = String(entity_picture).startsWith(UPLOADED_PICTURES);
  return { ...entity, attributes: isUploaded ? { ...attributes, entity_picture } : attributes };
}

/** Makes a `hass` that has the home's states, but no token, no actions and only the commands that read. */
export class InertHass {
  readonly #real: () => Hass;
  readonly #subscriptions = new Set<() => void>();
  /** A card draws again when its entity is another object. */
  readonly #entities = new WeakMap<HassEntity, HassEntity>();
  readonly #fixed: object;

  constructor(real: () => Hass) {
    this.#real = real;
    const { connection } = real();
    const callWS = (message: MessageBase) =>
      isRead(message) ? connection.sendMessagePromise({ ...message }) : refuse();
    this.#fixed = {
      callWS,
      callService: refuse,
      callApi: refuse,
      callApiRaw: refuse,
      fetchWithAuth: refuse,
      sendWS: ignore,
      hassUrl: (path = '') => new URL(path, location.origin).href,
      auth: { data: { hassUrl: location.origin } },
      dockedSidebar: 'always_hidden',
      connection: {
        connected: true,
        haVersion: connection.haVersion,
        sendMessagePromise: callWS,
        subscribeMessage: this.#subscribe.bind(this),
        subscribeEvents: async () => ignore,
        addEventListener: ignore,
        removeEventListener: ignore,
      },
    };
  }

  /** As the home stands, with `coming` for the entities that it lacks. */
  now(coming: HassEntity[]): Record<string, unknown> {
    const real = this.#real();
    const states = Object.entries(real.states).map(([id, entity]) => {
      if (!this.#entities.has(entity)) this.#entities.set(entity, withoutPictures(entity));
      return [id, this.#entities.get(entity)];
    });
    const lent = Object.entries(real).filter(([name]) => LENT.has(name));
    return {
      ...Object.fromEntries(lent),
      ...this.#fixed,
      states: Object.fromEntries([...coming.map((entity) => [entity.entity_id, entity]), ...states]),
    };
  }

  /** Cards end their own subscriptions when they leave the page, but not when the page goes. */
  endSubscriptions(): void {
    for (const end of this.#subscriptions) end();
  }

  async #subscribe(receive: (event: unknown) => void, message: MessageBase, options?: { resubscribe?: boolean }) {
    // A markdown card has all of its text rendered. It gets that back as it is, and Home Assistant never sees it.
    if (message.type === 'render_template') {
      receive({ result: message.template, listeners: { all: false, domains: [], entities: [], time: false } });
      return ignore;
    }
    if (!isRead(message)) return refuse();
    const started = this.#real().connection.subscribeMessage(receive, { ...message }, options);
    const end = async () => {
      if (this.#subscriptions.delete(end)) await started.then((unsubscribe) => unsubscribe()).catch(ignore);
    };
    this.#subscriptions.add(end);
    await started;
    return end;
  }
}
