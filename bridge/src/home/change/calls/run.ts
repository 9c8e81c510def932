import type { CallOutcome } from '../../../contract/home-changes.ts';
import { problemOf, Refusal } from '../../../contract/refusal.ts';
import type { Home, HomeSnapshot } from '../../../link/home.ts';
import { consentTo } from '../../control/consent.ts';
import { perform } from '../../control/perform.ts';
import { type CallRequest, type ResolvedCall, resolveCall } from '../../control/targets.ts';
import { someOf } from '../../model/config.ts';
import { membersOf } from '../../model/entities.ts';

/** A call as a person is shown it. */
export interface PlannedCall {
  /** With its targets resolved. */
  request: CallRequest;
  /** Every entity that it touches, and why it is sensitive. It does not run if either has grown. */
  reach: string[];
  reasons: string[];
  /** The ids that it expects the batch to bring, and that nothing else may take first. */
  awaits: string[];
}

type Ending = Pick<CallOutcome, 'state' | 'message'>;

const PLAIN_OUTCOMES = ['changed', 'already_so'];

export const reachOf = ({ entities, named }: ResolvedCall, snapshot: HomeSnapshot): string[] => [
  ...new Set([...entities, ...named].flatMap((id) => [id, ...membersOf(id, snapshot)])),
];

async function asShown(home: Home, { request, reach, reasons }: PlannedCall): Promise<ResolvedCall> {
  const call = await resolveCall(home, request);
  const snapshot = await home.snapshot();
  const isShown =
    reachOf(call, snapshot).every((id) => reach.includes(id)) &&
    consentTo(call, snapshot).reasons.every((reason) => reasons.includes(reason));
  if (isShown) return call;
  throw new Refusal(409, 'targets_changed', 'It would now do more than was shown.');
}

/** `begin` is the last thing before the call is sent, and may throw to call it off. */
export async function runCall(home: Home, planned: PlannedCall, begin: () => void): Promise<Ending> {
  let call: ResolvedCall;
  try {
    call = await asShown(home, planned);
    begin();
  } catch (error) {
    return { state: 'not_run', message: problemOf(error).message };
  }
  const { report, isError, isUncertain } = await perform(home, call, new AbortController().signal);
  const notable = report.entities
    .filter(({ outcome }) => !PLAIN_OUTCOMES.includes(outcome))
    .map(({ entity_id, outcome }) => `${entity_id}: ${outcome.replaceAll('_', ' ')}`);
  return {
    state: isUncertain ? 'unknown' : isError ? 'failed' : 'ran',
    message: notable.length > 0 && !report.code ? `${report.summary} ${someOf(notable)}.` : report.summary,
  };
}
