import { Endpoint, type EndpointOptions } from './endpoint.ts';
import type { AddressRules } from './rules.ts';

const SMALL: EndpointOptions = { maxResponseBytes: 256 * 1024, timeoutMs: 20_000 };

/** One small exchange with a URL that a server named. It obeys the public rules, and leaves no connection open. */
export async function fetchPublic(rules: AddressRules, url: string | URL, init?: RequestInit): Promise<Response> {
  const destination = await rules.checkPublic(String(url));
  const endpoint = new Endpoint(rules, destination, SMALL);
  try {
    const response = await endpoint.fetch(destination.url, init);
    return new Response(response.body && (await response.arrayBuffer()), response);
  } finally {
    await endpoint.close();
  }
}
