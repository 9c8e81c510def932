// A stand-in for the Supervisor's discovery API, as the App and Home Assistant's hassio integration use it.
import { randomUUID } from 'node:crypto';
import Fastify from 'fastify';
import { HOST_SLUG } from './host-consent.ts';
import { appInfo } from './supervisor-app-info.ts';
import { manifest, SLUG } from './supervisor-backup.ts';

interface Announcement {
  service: string;
  config: object;
}

const ok = (data: object) => ({ result: 'ok', data });
const hex = () => randomUUID().replaceAll('-', '');

export async function startSupervisor() {
  const messages = new Map<string, Announcement & { addon: string; uuid: string }>();
  const tokens = { app: hex(), hostAccess: hex(), core: hex() };
  const state = { core: undefined as { url: string; adminToken: string } | undefined, available: true, refused: 0 };

  /** Keeps one message for each App, and pushes it only if it has changed. */
  async function announce(addon: string, { service, config }: Announcement) {
    const earlier = messages.get(addon);
    const uuid = earlier?.uuid ?? hex();
    messages.set(addon, { addon, uuid, service, config });
    if (state.core && JSON.stringify(earlier?.config) !== JSON.stringify(config)) {
      const headers = { authorization: `Bearer ${state.core.adminToken}` };
      await fetch(`${state.core.url}/api/hassio_push/discovery/${uuid}`, { method: 'POST', headers });
    }
    return { uuid };
  }

  const fromHostAccess = ({ authorization = '' }) => authorization === `Bearer ${tokens.hostAccess}`;
  const server = Fastify({ forceCloseConnections: true });
  server.addHook('onRequest', async ({ method, url, headers }, reply) => {
    const forApp = url === '/addons/self/info' || (method === 'POST' && url === '/discovery');
    if (forApp && fromHostAccess(headers)) return;
    if (headers.authorization !== `Bearer ${forApp ? tokens.app : tokens.core}`) return reply.code(401).send();
    if (!forApp || state.available) return;
    state.refused++;
    return reply.code(503).send();
  });
  server.post<{ Body: Announcement }>('/discovery', async ({ body, headers }, reply) =>
    manifest.discovery.includes(body.service)
      ? ok(await announce(fromHostAccess(headers) ? HOST_SLUG : SLUG, body))
      : reply.code(403).send(),
  );
  server.get('/discovery', () => ok({ discovery: [...messages.values()] }));
  server.get<{ Params: { id: string } }>('/discovery/:id', ({ params }, reply) => {
    const message = [...messages.values()].find(({ uuid }) => uuid === params.id.replaceAll('-', ''));
    return message ? ok(message) : reply.code(404).send();
  });
  server.get<{ Params: { slug: string } }>('/addons/:slug/info', ({ params }) =>
    ok(appInfo(params.slug === 'self' ? SLUG : params.slug)),
  );
  server.get('/addons/:slug/logs', () => 'Starting\nConnected\n');
  const url = await server.listen({ host: '127.0.0.1', port: 0 });

  return Object.assign(state, {
    messages,
    announce,
    forBridge: { args: ['--supervisor', url], env: { SUPERVISOR_TOKEN: tokens.app } },
    forHostAccess: { url, token: tokens.hostAccess },
    coreEnv: { SUPERVISOR: new URL(url).host, SUPERVISOR_TOKEN: tokens.core },
    stop: () => server.close(),
  });
}
