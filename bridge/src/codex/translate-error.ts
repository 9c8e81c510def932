import type { Problem } from '../contract/common.ts';
import { Refusal } from '../contract/refusal.ts';
import { redact } from '../secrets/redact.ts';
import type { v2 } from './protocol.ts';

const MAX_REASON = 500;
/** What Codex puts before and after the provider's words. */
const LEAD = /^unexpected status \d{3}[^:]*: /;
const TRAIL = /, (url|cf-ray|request id|auth error): /;
/** How ChatGPT refuses a model that the plan lacks. Codex takes it for any bad request. */
const MODEL_REFUSED = /\bmodel is not supported when using Codex\b/;
/** Codex gives one kind to a limit that resets, and to credits or a plan that must be bought. */
const NO_RESET = /out of credits|spend cap|^Quota exceeded|^To use Codex/;
/** Codex gives a broken stream no kind, and begins alike when it is OpenAI that ended the response. */
const CUT_OFF =
  /^stream disconnected before completion: (error sending request|Transport error|IO error|idle timeout|stream closed|websocket|failed to (send|lookup))/i;
/** A renewal of the sign-in that may work later has no kind either. The relay answers 502 when OpenAI gave no answer. */
const RENEWAL_FAILED = /^Failed to refresh token: (\d{3})\b/;

const signedOut: Problem = { code: 'signed_out', message: 'ChatGPT no longer accepts the sign-in. Sign in again.' };
const busy: Problem = {
  code: 'provider_busy',
  message: 'OpenAI is busy or limiting requests. Wait a little and try again.',
};
const unreachable: Problem = {
  code: 'provider_unreachable',
  message: 'The connection to OpenAI failed. Check the internet connection and try again.',
};
const providerFault: Problem = { code: 'provider_error', message: 'OpenAI had a fault of its own. Try again shortly.' };
const noModel: Problem = { code: 'model_unavailable', message: 'This model is not available. Choose another.' };

const BY_KIND: Record<string, Problem> = {
  unauthorized: signedOut,
  usageLimitExceeded: {
    code: 'usage_limit',
    message: "This ChatGPT plan's usage limit is reached. Try again after it resets.",
  },
  contextWindowExceeded: { code: 'context_full', message: 'This chat is too long for the model. Start a new chat.' },
  modelNotFound: noModel,
  rateLimitExceeded: busy,
  serverOverloaded: busy,
  internalServerError: providerFault,
  httpConnectionFailed: unreachable,
  responseStreamConnectionFailed: unreachable,
  responseStreamDisconnected: unreachable,
  responseTooManyFailedAttempts: unreachable,
};

/** Codex passes on a bad request's refusal as it came, which is JSON. */
function bodyIn(text: string): { error?: { message?: unknown }; detail?: unknown; message?: unknown } | undefined {
  try {
    return text.startsWith('{') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** The provider's own words as one masked, bounded line. Empty if it gave none, or a web page. */
function reasonIn(message: string): string {
  const [text = ''] = message.startsWith('{') ? [message] : message.replace(LEAD, '').split(TRAIL, 1);
  const body = bodyIn(text);
  const said = body ? [body.error?.message, body.error, body.detail, body.message] : [text];
  const words = said.find((each) => typeof each === 'string') ?? '';
  if (/^(\s*<|Unknown error$)/.test(words)) return '';
  const line = redact(words.replace(/\p{Cf}/gu, ''))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > MAX_REASON ? `${line.slice(0, MAX_REASON).toWellFormed()}…` : line;
}

const quoting = (problem: Problem, reason: string): Problem =>
  reason ? { ...problem, message: `${problem.message} It said: ${reason}` } : problem;

function refused(status: number, reason: string): Problem {
  const advice =
    status === 403 || status === 451
      ? 'Check that this account may use Codex, also from this country and through any VPN or proxy.'
      : 'Try again later, and update Codex Bridge if it lasts.';
  return quoting(
    { code: 'provider_refused', message: `OpenAI refused the request (HTTP ${status}). ${advice}` },
    reason,
  );
}

/** Turns a failed turn's error into a cause and a next step. */
export function problemOfTurn(error: v2.TurnError | null): Problem {
  const info = error?.codexErrorInfo ?? 'other';
  const [kind = '', details] = typeof info === 'string' ? [info] : (Object.entries(info)[0] ?? []);
  const message = error?.message ?? '';
  const renewalStatus = Number(message.match(RENEWAL_FAILED)?.[1] ?? 0);
  if (renewalStatus === 502) return unreachable;
  const status = (details as { httpStatusCode?: number | null } | undefined)?.httpStatusCode ?? renewalStatus;
  const reason = reasonIn(message);
  const answer = LEAD.test(message) ? reason : '';
  if (status === 401) return signedOut;
  if (status === 429) return busy;
  if (status >= 500) return quoting(providerFault, answer);
  if (MODEL_REFUSED.test(reason)) return noModel;
  if (status >= 400) return refused(status, renewalStatus ? '' : reason);
  if (kind === 'usageLimitExceeded' && NO_RESET.test(reason)) return { code: 'usage_limit', message: reason };
  if (CUT_OFF.test(message)) return unreachable;
  const unnamed: Problem = {
    code: 'turn_failed',
    message: `Codex could not finish: ${reason || 'no reason was given'}`,
  };
  return BY_KIND[kind] ?? unnamed;
}

/** Its status is 400 when OpenAI found fault with this one request, and so may well serve others. */
export function refusalOfTurn(error: v2.TurnError | null): Refusal {
  const { code, message } = problemOfTurn(error);
  return new Refusal(code === 'turn_failed' && bodyIn(error?.message ?? '') ? 400 : 502, code, message);
}

/** While Codex tries again, its message only counts the tries. */
export const refusalOfRetry = (error: v2.TurnError) =>
  refusalOfTurn({ ...error, message: error.additionalDetails ?? error.message });
