import rateLimit from '@fastify/rate-limit';
import websocket from '@fastify/websocket';
import Fastify, { type FastifyServerOptions, LogController } from 'fastify';
import { serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod';
import { MAX_DEPTH, withinDepth } from '../contract/json.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import { admit, tokenCheck } from './access.ts';
import { sendError, sendUnreadable } from './errors.ts';
import { decodeHexQuery } from './hex-query.ts';
import { accountRoutes } from '../account/routes.ts';
import { actionRoutes } from '../actions/routes.ts';
import { approvalRoutes } from '../gate/routes.ts';
import { assistRoutes } from '../assist/index.ts';
import { auditRoutes } from '../audit/routes.ts';
import { budgetRoutes } from './routes/budget.ts';
import { changeRoutes } from '../chats/routes/changes.ts';
import { chatRoutes } from '../chats/routes/chats.ts';
import { composeRoutes } from '../chats/routes/compose.ts';
import { eventRoutes } from './routes/events.ts';
import { explainRoutes } from './routes/explain.ts';
import { instructionRoutes, pluginRoutes, skillRoutes } from '../extensions/routes.ts';
import { fileRoutes } from '../chats/routes/files.ts';
import { guardianRoutes } from './routes/guardian.ts';
import { homeChangeRoutes } from '../home/change/routes.ts';
import { homeEntityRoutes } from '../home/read/routes.ts';
import { findingRoutes } from '../home/check/routes.ts';
import { hostRoutes } from '../host/routes.ts';
import { linkRoutes } from '../link/routes.ts';
import { mcpRoutes } from '../mcp/routes.ts';
import { noteRoutes } from '../notes/routes.ts';
import { organiseRoutes } from '../chats/routes/organise.ts';
import { phoneRoutes } from '../phones/routes.ts';
import { previewRoutes } from '../chats/routes/previews.ts';
import { projectRoutes } from '../chats/routes/projects.ts';
import { restoreRoutes } from '../system/restore-routes.ts';
import { scheduleRoutes } from '../schedules/routes.ts';
import { systemRoutes } from '../system/routes.ts';
import { turnRoutes } from '../chats/routes/turns.ts';
import { uploadRoutes } from '../chats/routes/uploads.ts';
import { workerRoutes } from '../workers/routes.ts';
import type { Server, Services } from './services.ts';
import { noteTouches } from '../chats/routes/touches.ts';

const MAX_BODY_BYTES = 4 * 1024 * 1024;
/** The integration's largest answer about the home, and its envelope. */
const MAX_FRAME_BYTES = 17 * 1024 * 1024;
const READ_TIMEOUT_MS = 30_000;
/** Callers without the token are counted apart, so they cannot use up Home Assistant's share. */
const REQUESTS_PER_MINUTE = { withToken: 60_000, without: 600 };

const ROUTES = [
  systemRoutes,
  accountRoutes,
  budgetRoutes,
  actionRoutes,
  projectRoutes,
  chatRoutes,
  organiseRoutes,
  turnRoutes,
  composeRoutes,
  eventRoutes,
  linkRoutes,
  assistRoutes,
  restoreRoutes,
  approvalRoutes,
  explainRoutes,
  guardianRoutes,
  auditRoutes,
  noteRoutes,
  scheduleRoutes,
  mcpRoutes,
  workerRoutes,
  hostRoutes,
  skillRoutes,
  instructionRoutes,
  pluginRoutes,
  homeChangeRoutes,
  findingRoutes,
  homeEntityRoutes,
  phoneRoutes,
  previewRoutes,
  changeRoutes,
  fileRoutes,
  uploadRoutes,
];

export interface ServerOptions {
  logLevel: string;
  tls: { cert: Buffer; key: Buffer } | undefined;
}

/** Made before the services, which share its logger. */
export function createServer({ logLevel, tls }: ServerOptions): Server {
  const timeouts = { headersTimeout: READ_TIMEOUT_MS, connectionsCheckingInterval: 5000 };
  const options: FastifyServerOptions = {
    logger: { level: logLevel, stream: process.stderr, base: null },
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: READ_TIMEOUT_MS,
    forceCloseConnections: true,
    exposeHeadRoutes: false,
    // Otherwise Fastify would load Ajv, which the bundle leaves out.
    schemaController: {
      compilersFactory: { buildValidator: () => validatorCompiler, buildSerializer: () => serializerCompiler } as never,
    },
    frameworkErrors: sendError,
    clientErrorHandler: sendUnreadable,
    ...(tls ? { https: { ...tls, ...timeouts } } : { http: timeouts }),
  };
  return Fastify(options).withTypeProvider();
}

export async function addRoutes(server: Server, token: string, services: Services): Promise<void> {
  const hasToken = tokenCheck(token);
  server.setErrorHandler(sendError);
  server.setNotFoundHandler(() => {
    throw notFound('route');
  });

  // Many clients label an empty body as JSON.
  const parseJson = server.getDefaultJsonParser('error', 'error');
  server.removeAllContentTypeParsers();
  server.addContentTypeParser<string>('application/json', { parseAs: 'string' }, (request, body, done) =>
    body ? parseJson(request, body, done) : done(null),
  );

  await server.register(websocket, { options: { maxPayload: MAX_FRAME_BYTES } });
  await server.register(rateLimit, { global: false });
  const countRequest = server.createRateLimit({
    timeWindow: 60_000,
    keyGenerator: (request) => (hasToken(request) ? 'token' : request.ip),
    max: (_request, key) => (key === 'token' ? REQUESTS_PER_MINUTE.withToken : REQUESTS_PER_MINUTE.without),
  });
  server.addHook('onRequest', async (request, reply) => {
    reply.header('cache-control', 'no-store').header('x-content-type-options', 'nosniff');
    const count = await countRequest(request);
    if (!count.isAllowed && count.isExceeded) {
      reply.header('retry-after', count.ttlInSeconds);
      throw new Refusal(429, 'rate_limited', 'Too many requests. Wait a minute and try again.');
    }
    admit(request, hasToken(request));
  });

  server.addHook('preValidation', decodeHexQuery);
  server.addHook('preValidation', async ({ body }) => {
    if (!Buffer.isBuffer(body)) withinDepth(body, MAX_DEPTH.request);
  });

  noteTouches(server, services);
  for (const routes of ROUTES) routes(server, services);
}
