import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import { hasFailed, readBack } from './read-back.ts';
import type { ResolvedCall } from './targets.ts';

/** After these, the action may or may not have run. A restart always ends so. */
const UNCERTAIN = new Set(['home_timeout', 'home_disconnected']);
/** Well inside the time that Codex gives a tool. */
const CALL_TIMEOUT_MS = 30_000;

function refusalIn(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

export function messageOf({ action, target, data }: ResolvedCall) {
  const [domain = '', service = ''] = action.split('.');
  return { domain, service, target, service_data: data };
}

/** Sends a call, and reads back what it did. `patience` cuts the reading short. */
export async function perform(home: Home, call: ResolvedCall, patience: AbortSignal) {
  const before = await home.snapshot();
  const message = { ...messageOf(call), return_response: call.wantsResponse };
  const answer = await home.command({ type: 'call_service', ...message }, CALL_TIMEOUT_MS).catch(refusalIn);
  const failure = answer instanceof Refusal ? answer : undefined;
  const isUncertain = !!failure && UNCERTAIN.has(failure.code);

  // A call that failed may have got part of the way, which one look shows.
  const seen = await readBack(home, call, before, failure ? AbortSignal.abort() : patience).catch(refusalIn);
  const effects = seen instanceof Refusal ? [] : seen;
  const failed = effects.filter(hasFailed).length;
  function summary(): string {
    if (failure && isUncertain) return `${failure.message} It may have run. Check before repeating it.`;
    if (failure) return `It failed: ${failure.message}`;
    if (seen instanceof Refusal) return `It was accepted, but no state could be read back: ${seen.message}`;
    if (effects.length === 0) return 'It was accepted. There is no state that shows what it did.';
    return failed > 0 ? `${failed} of ${effects.length} entities did not respond as asked.` : 'It was accepted.';
  }
  const response = answer instanceof Refusal ? undefined : answer.response;
  return {
    report: { summary: summary(), code: failure?.code, entities: effects, response },
    isError: !!failure || failed > 0,
    isUncertain,
  };
}
