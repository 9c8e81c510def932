import { hash, timingSafeEqual } from 'node:crypto';
import querystring from 'node:querystring';
import type { FastifyRequest } from 'fastify';
import type { Actor } from '../contract/actor.ts';
import { API_VERSIONS, LINK_VERSIONS } from '../contract/common.ts';
import { Refusal } from '../contract/refusal.ts';

const digest = (text: string) => hash('sha256', text, 'buffer');

/** Compares digests, so that the time taken reveals neither the token nor its length. */
export function tokenCheck(token: string): (request: FastifyRequest) => boolean {
  const expected = digest(token);
  return ({ headers }) =>
    timingSafeEqual(expected, digest(/^bearer (.+)$/i.exec(headers.authorization ?? '')?.[1] ?? ''));
}

/** Guards every route, known or not. Only liveness is open, and only `/link/info` takes any API version. */
export function admit(request: FastifyRequest, hasToken: boolean): void {
  const route = request.routeOptions.url;
  if (request.headers.origin !== undefined) {
    throw new Refusal(403, 'origin_refused', 'Browsers reach the Bridge only through Home Assistant.');
  }
  if (route === '/live') return;
  if (!hasToken) throw new Refusal(401, 'unauthorized', "Send the Bridge's token as a Bearer token.");

  const { min, max } = route?.startsWith('/link/') ? LINK_VERSIONS : API_VERSIONS;
  const version = Number(request.headers['x-codex-bridge-api'] ?? min);
  if (route !== '/link/info' && !(Number.isInteger(version) && version >= min && version <= max)) {
    const older = version > max ? 'the Bridge' : 'the integration';
    const message = `This Bridge speaks API versions ${min} to ${max} here. Update ${older}.`;
    throw new Refusal(400, 'unsupported_api_version', message);
  }
}

export function actorOf({ headers }: FastifyRequest): Actor {
  const [id, name] = [headers['x-codex-bridge-user'], headers['x-codex-bridge-user-name']];
  return {
    id: id ? String(id).slice(0, 64) : null,
    name: name ? querystring.unescape(String(name)).slice(0, 120) : null,
    attended: true,
  };
}
