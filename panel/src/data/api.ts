import { t } from '../strings/index.ts';
import type { ErrorBody, Page, Problem } from './contract.ts';
import type { Hass } from './hass.ts';

export const BASE = '/api/codex_bridge/v1/';

class ApiError extends Error {
  readonly code: string;

  constructor({ code, message }: Problem) {
    super(message);
    this.code = code;
  }
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ApiError) return { code: error.code, message: error.message };
  return { code: 'network', message: t('common.network') };
}

/** Calls the Bridge through Home Assistant's administrator-only proxy. */
export class Api {
  readonly #hass: () => Hass;

  constructor(hass: () => Hass) {
    this.#hass = hass;
  }

  get<T>(path: string): Promise<T> {
    return this.send('GET', path);
  }

  /** A list that is served whole. */
  async items<T>(path: string): Promise<T[]> {
    return (await this.get<Page<T>>(path)).items;
  }

  async send<T>(method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE', path: string, body?: object): Promise<T> {
    const isBytes = body instanceof ArrayBuffer;
    const headers = { 'content-type': isBytes ? 'application/octet-stream' : 'application/json' };
    const init = body ? { body: isBytes ? body : JSON.stringify(body), headers } : {};
    const response = await this.#request(path, { method, ...init });
    return response.status === 204 ? (undefined as T) : response.json();
  }

  async blob(path: string): Promise<Blob> {
    return (await this.#request(path, {})).blob();
  }

  async #request(path: string, init: RequestInit): Promise<Response> {
    const response = await this.#fetch(BASE + path, init);
    if (response.ok) return response;
    // Home Assistant and reverse proxies answer with plain text or HTML.
    const answer: Partial<ErrorBody> | null = await response.json().catch(() => null);
    if (!answer?.error && response.status === 413)
      throw new ApiError({ code: 'too_large', message: t('common.too_large') });
    throw new ApiError(
      answer?.error ?? { code: 'http_error', message: t('common.http_error', { status: response.status }) },
    );
  }

  async #fetch(url: string, init: RequestInit): Promise<Response> {
    const hass = this.#hass();
    const response = await hass.fetchWithAuth(url, init);
    if (response.status !== 401) return response;
    // By this device's clock the token was still good.
    await hass.auth.refreshAccessToken();
    return hass.fetchWithAuth(url, init);
  }
}
