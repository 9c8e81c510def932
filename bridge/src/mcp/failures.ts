import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { Refusal } from '../contract/refusal.ts';
import { refuse } from '../net/refusals.ts';

export const NEEDS_SIGN_IN = 'mcp_needs_sign_in';

export const needsSignIn = () =>
  new Refusal(502, NEEDS_SIGN_IN, 'The server wants a valid token or a new sign-in. Give it one under Extensions.');

export const paused = () => new Refusal(409, 'mcp_paused', 'This MCP server is paused. Resume it under Extensions.');

export const httpStatusOf = (error: unknown) => (error instanceof SdkHttpError ? error.status : undefined);

export const isTimeout = (error: unknown) => error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;

/** The library's errors quote the server, so none of their text is passed on or logged. */
export function explain(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof ProtocolError && error.data instanceof Refusal) return error.data;
  const status = httpStatusOf(error);
  if (
    status === 401 ||
    status === 403 ||
    error instanceof UnauthorizedError ||
    error instanceof InsufficientScopeError
  ) {
    return needsSignIn();
  }
  if (status && (status === 429 || status >= 500)) {
    return new Refusal(
      502,
      'mcp_server_error',
      `The server has a problem of its own (HTTP ${status}). Try again later.`,
    );
  }
  if (isTimeout(error)) return refuse('server_timeout');
  const advice = 'Check the address: it must be for streamable HTTP, and often ends in /mcp.';
  return new Refusal(502, 'mcp_invalid_answer', `That was not the answer of an MCP server. ${advice}`);
}
