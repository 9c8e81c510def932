import type {
  Auth,
  Connection,
  HassConfig,
  HassEntities,
  HassEntity,
  HassServices,
  HassUser,
} from 'home-assistant-js-websocket';

/** Only `client.ts` makes one, so no call can go round the contract. */
export type BridgeUrl = string & { readonly bridge: unique symbol };

/** The part of the frontend's `hass` object that the panel uses. */
export interface Hass {
  auth: Auth;
  connection: Connection;
  user?: HassUser;
  config: HassConfig;
  locale: { language: string; time_format: string; time_zone: 'local' | 'server' };
  states: HassEntities;
  services: HassServices;
  /** In the user's language, with its unit. */
  formatEntityState(entity: HassEntity, state?: string): string;
  /** Replaced whenever the theme changes. */
  themes: object;
  loadFragmentTranslation(fragment: string): Promise<unknown>;
  kioskMode?: boolean;
  dockedSidebar: string;
  /** Refreshes an expired token first. */
  fetchWithAuth(path: BridgeUrl, init?: RequestInit): Promise<Response>;
}

/** Only a Home Assistant with a Supervisor can run Apps. */
export const hasApps = ({ config }: Hass) => config.components.includes('hassio');
