import type { Problem } from '../contract/common.ts';
import type { v2 } from './protocol.ts';

const signedOut = { code: 'signed_out', message: 'ChatGPT no longer accepts the sign-in. Sign in again.' };
const busy = { code: 'provider_busy', message: 'OpenAI is busy or limiting requests. Wait a little and try again.' };
const unreachable = {
  code: 'provider_unreachable',
  message: 'The connection to OpenAI failed. Check the internet connection and try again.',
};
const providerFault = { code: 'provider_error', message: 'OpenAI had a fault of its own. Try again shortly.' };

const BY_KIND: Record<string, Problem> = {
  unauthorized: signedOut,
  usageLimitExceeded: {
    code: 'usage_limit',
    message: "This ChatGPT plan's usage limit is reached. Try again after it resets.",
  },
  contextWindowExceeded: { code: 'context_full', message: 'This chat is too long for the model. Start a new chat.' },
  modelNotFound: { code: 'model_unavailable', message: 'This model is not available. Choose another.' },
  rateLimitExceeded: busy,
  serverOverloaded: busy,
  internalServerError: providerFault,
  httpConnectionFailed: unreachable,
  responseStreamConnectionFailed: unreachable,
  responseStreamDisconnected: unreachable,
  responseTooManyFailedAttempts: unreachable,
};

/** Codex passes on the provider's refusal as it came, which is JSON. */
function reasonIn(message: string): string {
  try {
    const { error, detail } = JSON.parse(message);
    return [error?.message, detail].find((text) => typeof text === 'string') ?? message;
  } catch {
    return message;
  }
}

/** Turns a failed turn's error into a cause and a next step. */
export function problemOfTurn(error: v2.TurnError | null): Problem {
  const info = error?.codexErrorInfo ?? 'other';
  const [kind = '', details] = typeof info === 'string' ? [info] : (Object.entries(info)[0] ?? []);
  const status = (details as { httpStatusCode?: number | null } | undefined)?.httpStatusCode ?? 0;
  if (status === 401) return signedOut;
  if (status === 429) return busy;
  if (status >= 500) return providerFault;
  const reason = error ? reasonIn(error.message).slice(0, 500) : 'no reason was given';
  return BY_KIND[kind] ?? { code: 'turn_failed', message: `Codex could not finish: ${reason}` };
}
