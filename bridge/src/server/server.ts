import type { IncomingMessage, ServerResponse } from 'node:http';
import rateLimit from '@fastify/rate-limit';
import websocket from '@fastify/websocket';
import Fastify, {
  type FastifyBaseLogger,
  type FastifyInstance,
  type FastifyServerOptions,
  LogController,
  type RawServerDefault,
} from 'fastify';
import { serializerCompiler, validatorCompiler, type ZodTypeProvider } from 'fastify-type-provider-zod';
import { MAX_DEPTH, withinDepth } from '../contract/json.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import { admit, tokenCheck } from './access.ts';
import { sendError, sendUnreadable } from './errors.ts';
import { decodeHexQuery } from './hex-query.ts';

const MAX_BODY_BYTES = 4 * 1024 * 1024;
/** The integration's largest answer about the home, and its envelope. */
const MAX_FRAME_BYTES = 17 * 1024 * 1024;
const READ_TIMEOUT_MS = 30_000;
/** Callers without the token are counted apart, so they cannot use up Home Assistant's share. */
const REQUESTS_PER_MINUTE = { withToken: 60_000, without: 600 };

export type Server = FastifyInstance<
  RawServerDefault,
  IncomingMessage,
  ServerResponse,
  FastifyBaseLogger,
  ZodTypeProvider
>;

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

/** What every request passes, whatever its route. */
export async function guardRoutes(server: Server, token: string): Promise<void> {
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
}
