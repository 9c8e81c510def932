// The Bridge's routes as the server registers them, so that no test needs a list of its own.
import type { FastifySchema } from 'fastify';
import type * as z from 'zod';
import { addRoutes, createServer } from '../../bridge/src/server/server.ts';
import type { Server, Services } from '../../bridge/src/server/services.ts';

export interface Route {
  /** As in `GET /v1/chats/:id`. */
  name: string;
  method: string;
  url: string;
  socket: boolean;
  schema: Partial<Record<'params' | 'querystring' | 'body', z.ZodType>> & FastifySchema;
}

/** Has every service, so that no route is left out. No handler runs. */
const everyService: Services = new Proxy({} as Services, { get: () => everyService });

/** A server that has its routes and never listens. `prepare` runs before they are added. */
export async function idleServer(prepare: (server: Server) => unknown): Promise<Server> {
  const server = createServer({ logLevel: 'silent', tls: undefined });
  await prepare(server);
  await addRoutes(server, 'unused', everyService);
  await server.ready();
  return server;
}

export async function routeTable(): Promise<Route[]> {
  const routes: Route[] = [];
  await idleServer((server) =>
    server.addHook('onRoute', ({ method: methods, url, schema = {}, websocket = false }) => {
      for (const method of [methods].flat()) {
        routes.push({ name: `${method} ${url}`, method, url, socket: websocket, schema: schema as Route['schema'] });
      }
    }),
  );
  return routes;
}
