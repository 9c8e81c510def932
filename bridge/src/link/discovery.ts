import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import type { Log } from '../contract/log.ts';

const SERVICE = 'codex_bridge';
const CALL_TIMEOUT_MS = 30_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 60_000;

export interface Supervisor {
  url: string;
  token: string;
}

interface Offer {
  port: number;
  token: string;
}

const SelfInfo = z.object({ data: z.object({ hostname: z.string(), ip_address: z.string() }) });

/** Tells Home Assistant how to reach this Bridge, trying until the Supervisor has taken it. Returns the cancel. */
export function announce(supervisor: Supervisor, offer: Offer, log: Log): () => void {
  const cancel = new AbortController();
  let retry: NodeJS.Timeout | undefined;

  async function call(path: string, body?: object): Promise<unknown> {
    const url = new URL(path, supervisor.url);
    // `fetch` would stay in memory for good, for the sake of two calls.
    const request = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http').request(url, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${supervisor.token}`, 'content-type': 'application/json' },
      signal: AbortSignal.any([cancel.signal, AbortSignal.timeout(CALL_TIMEOUT_MS)]),
    });
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', reject).end(JSON.stringify(body));
    });
    const answer = await text(response);
    if (response.statusCode !== 200) throw new Error(`${path} answered ${response.statusCode}`);
    return JSON.parse(answer);
  }

  async function attempt(delay: number): Promise<void> {
    try {
      const { hostname, ip_address } = SelfInfo.parse(await call('/addons/self/info')).data;
      // The Supervisor passes on only a message that differs from the last, hence the nonce.
      await call('/discovery', { service: SERVICE, config: { hostname, ip_address, ...offer, nonce: randomUUID() } });
      log.info({}, 'Announced the Bridge to Home Assistant');
    } catch (error) {
      if (cancel.signal.aborted) return;
      log.warn({ reason: (error as Error).message }, 'The Supervisor did not take the announcement; trying again');
      retry = setTimeout(() => attempt(Math.min(delay * 2, LONGEST_RETRY_MS)), delay);
    }
  }

  void attempt(FIRST_RETRY_MS);
  return () => {
    cancel.abort();
    clearTimeout(retry);
  };
}
