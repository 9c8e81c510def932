import type { FastifyRequest } from 'fastify';
import { Refusal } from '../contract/refusal.ts';

/**
 * Home Assistant refuses a URL that looks like an attack, and "Reunion selection (1).jpg" does.
 * So `path` and `q` may come as `path_hex` and `q_hex`: their UTF-8 bytes in hexadecimal.
 */
export async function decodeHexQuery(request: FastifyRequest): Promise<void> {
  const query = request.query as Record<string, unknown>;
  for (const name of ['path', 'q']) {
    const hex = query[`${name}_hex`];
    if (hex === undefined) continue;
    if (name in query || typeof hex !== 'string' || !/^([0-9a-f]{2})*$/i.test(hex)) {
      throw new Refusal(400, 'invalid_request', `${name}_hex: Give hexadecimal bytes, once, in place of ${name}.`);
    }
    query[name] = Buffer.from(hex, 'hex').toString();
    delete query[`${name}_hex`];
  }
}
