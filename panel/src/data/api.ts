import { t } from '../strings/index.ts';
import type { ErrorBody, Problem } from './contract.ts';
import type { BridgeUrl, Hass } from './hass.ts';

class ApiError extends Error {
  readonly code: Problem['code'];

  constructor({ code, message }: Problem) {
    super(message);
    this.code = code;
  }
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ApiError) return { code: error.code, message: error.message };
  return { code: 'network', message: t('common.network') };
}

/** The way to the Bridge, through Home Assistant's administrator-only proxy. `client.ts` knows the routes. */
export class Api {
  readonly #hass: () => Hass;

  constructor(hass: () => Hass) {
    this.#hass = hass;
  }

  async request(url: BridgeUrl, init: RequestInit): Promise<Response> {
    const response = await this.#fetch(url, init);
    if (response.ok) return response;
    // Home Assistant and reverse proxies answer with plain text or HTML.
    const answer: Partial<ErrorBody> | null = await response.json().catch(() => null);
    if (!answer?.error && response.status === 413)
      throw new ApiError({ code: 'too_large', message: t('common.too_large') });
    throw new ApiError(
      answer?.error ?? { code: 'http_error', message: t('common.http_error', { status: response.status }) },
    );
  }

  async #fetch(url: BridgeUrl, init: RequestInit): Promise<Response> {
    const hass = this.#hass();
    const response = await hass.fetchWithAuth(url, init);
    if (response.status !== 401) return response;
    // By this device's clock the token was still good.
    await hass.auth.refreshAccessToken();
    return hass.fetchWithAuth(url, init);
  }
}
