import type { Auth, Connection, HassEntity } from 'home-assistant-js-websocket';

/** The part of the frontend's `hass` object that the panel uses. */
export interface Hass {
  auth: Auth;
  connection: Connection;
  user?: { id: string; is_admin: boolean };
  config: { time_zone: string; components?: string[] };
  locale: { language: string; time_format: string; time_zone: 'local' | 'server' };
  states: Record<string, HassEntity>;
  services: Record<string, Record<string, unknown>>;
  /** In the user's language, with its unit. */
  formatEntityState(entity: HassEntity, state?: string): string;
  kioskMode?: boolean;
  dockedSidebar: string;
  /** Refreshes an expired token first. */
  fetchWithAuth(path: string, init?: RequestInit): Promise<Response>;
}

/** Only a Home Assistant with a Supervisor can run Apps. */
export const hasApps = ({ config }: Hass) => !!config.components?.includes('hassio');
