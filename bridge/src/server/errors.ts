import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { INTERNAL_PROBLEM, Refusal } from '../contract/refusal.ts';

const CODES: Record<number, string> = { 413: 'too_large', 415: 'unsupported_media_type', 429: 'rate_limited' };

/** Gives every failure one shape, and keeps the details of unexpected ones in the log. */
export function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  const refusal = refusalOf(error);
  if (!refusal) request.log.error({ err: error, route: request.routeOptions.url }, 'A request failed');
  reply.status(refusal?.status ?? 500).send({ error: refusal?.problem ?? INTERNAL_PROBLEM });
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
