// The Bridge's routes as the server registers them, so that no test needs a list of its own.

import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FastifySchema } from 'fastify';
import type * as z from 'zod';
import { openBridge } from '../../bridge/src/app.ts';
import { type BridgeOptions, openGround } from '../../bridge/src/ground.ts';
import type { Server } from '../../bridge/src/server/server.ts';

export interface Route {
  /** As in `GET /v1/chats/:id`. */
  name: string;
  method: string;
  url: string;
  socket: boolean;
  schema: Partial<Record<'params' | 'querystring' | 'body', z.ZodType>> & FastifySchema;
}

/** The server of a Bridge that never started, and is closed again. `prepare` runs before its routes are added. */
export async function idleServer(prepare: (server: Server) => unknown): Promise<Server> {
  using data = mkdtempDisposableSync(join(tmpdir(), 'routes-'));
  await using opened = new AsyncDisposableStack();
  const options: BridgeOptions = {
    data: data.path,
    workspaces: undefined,
    host: '127.0.0.1',
    port: 0,
    settings: {},
    features: { mcp: false, local_mcp: false, stdio_mcp: false, browser: false },
    scriptedService: undefined,
    logLevel: 'silent',
    tls: undefined,
  };
  const { server, addRoutes } = await openBridge(await openGround(options, opened), opened);
  await prepare(server);
  await addRoutes();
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
