import type { Socket } from 'node:net';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import type { ErrorCode } from '../contract/error-codes.ts';
import { INTERNAL_PROBLEM, Refusal, refusalOfStorage } from '../contract/refusal.ts';

const CODES: Record<number, ErrorCode> = { 413: 'too_large', 415: 'unsupported_media_type', 429: 'rate_limited' };

/** Gives every failure one shape, and keeps the details of unexpected ones in the log. */
export function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  const expected = refusalOf(error);
  if (!expected) request.log.error({ err: error, route: request.routeOptions.url }, 'A request failed');
  const refusal = expected ?? refusalOfStorage(error);
  reply.status(refusal?.status ?? 500).send({ error: refusal?.problem ?? INTERNAL_PROBLEM });
}

/** Hanging up on a client that is still sending would lose the refusal. */
const LINGER_MS = 2000;
const UNREADABLE: Record<string, [status: number, code: ErrorCode, message: string]> = {
  ERR_HTTP_REQUEST_TIMEOUT: [408, 'request_timeout', 'The request took too long to arrive. Try again.'],
  HPE_HEADER_OVERFLOW: [431, 'too_large', 'The address and headers of that request are too long.'],
};

/** The same shape for a request that never reaches a route, because Node could not read it. */
export function sendUnreadable(error: NodeJS.ErrnoException, socket: Socket): void {
  if (!socket.writable) return;
  const [status, code, message] = UNREADABLE[error.code ?? ''] ?? [400, 'invalid_request', 'That is not valid HTTP.'];
  const body = JSON.stringify({ error: { code, message } });
  const headers = `connection: close\r\ncontent-type: application/json\r\ncontent-length: ${body.length}`;
  const { STATUS_CODES } = process.getBuiltinModule('node:http');
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`);
  setTimeout(() => socket.destroy(), LINGER_MS).unref();
}

function refusalOf(error: FastifyError): Refusal | undefined {
  if (error instanceof Refusal) return error;
  const [issue] = error.validation ?? [];
  if (issue) {
    const field = issue.instancePath.slice(1).replaceAll('/', '.') || error.validationContext;
    return new Refusal(400, 'invalid_request', `${field}: ${issue.message}`.slice(0, 300));
  }
  const status = error.statusCode ?? 500;
  return status < 500
    ? new Refusal(status, CODES[status] ?? 'invalid_request', error.message.slice(0, 300))
    : undefined;
}
