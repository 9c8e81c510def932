import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { defineTool, type ToolProvider, type ToolResult, textResult } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import { bounded, compact, withLocalTimes } from '../results.ts';
import { consentTo, isOwnAction } from './consent.ts';
import { hasFailed, readBack } from './read-back.ts';
import { type ResolvedCall, resolveCall, Target } from './targets.ts';

/** After these, the action may or may not have run. A restart always ends so. */
const UNCERTAIN = new Set(['home_timeout', 'home_disconnected']);
/** Well inside the time that Codex gives a tool. */
const CALL_TIMEOUT_MS = 30_000;

const DESCRIPTION = `Call a Home Assistant action, only when asked to change something. A person is asked first, unless \
they granted it. Put all targets of one action in one call. States are read back: report each outcome as it is, and \
never say done for unavailable, not_reached, under_way or no_change_seen.`;

function refusalIn(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

async function perform(home: Home, call: ResolvedCall, signal: AbortSignal): Promise<ToolResult> {
  const before = await home.snapshot();
  const [domain = '', service = ''] = call.action.split('.');
  const message = {
    domain,
    service,
    target: call.target,
    service_data: call.data,
    return_response: call.wantsResponse,
  };
  const answer = await home.command({ type: 'call_service', ...message }, CALL_TIMEOUT_MS).catch(refusalIn);
  const failure = answer instanceof Refusal ? answer : undefined;

  // A call that failed may have got part of the way, which one look shows.
  const seen = await readBack(home, call, before, failure ? AbortSignal.abort() : signal).catch(refusalIn);
  const effects = seen instanceof Refusal ? [] : seen;
  const failed = effects.filter(hasFailed).length;
  function summary(): string {
    if (failure && UNCERTAIN.has(failure.code)) return `${failure.message} It may have run. Check before repeating it.`;
    if (failure) return `It failed: ${failure.message}`;
    if (seen instanceof Refusal) return `It was accepted, but no state could be read back: ${seen.message}`;
    if (effects.length === 0) return 'It was accepted. There is no state that shows what it did.';
    return failed > 0 ? `${failed} of ${effects.length} entities did not respond as asked.` : 'It was accepted.';
  }
  const response = answer instanceof Refusal ? undefined : answer.response;
  const report = compact({ summary: summary(), code: failure?.code, entities: effects, response });
  return { ...textResult(bounded(withLocalTimes(report, home.status.time_zone))), isError: !!failure || failed > 0 };
}

export function controlTools(home: Home): ToolProvider {
  const tool = defineTool({
    name: 'home_call',
    group: 'home_control',
    description: DESCRIPTION,
    input: z.strictObject({
      action: z
        .string()
        .trim()
        .toLowerCase()
        .regex(/^\w+\.\w+$/, 'Write an action like light.turn_on'),
      target: Target.optional(),
      data: z.looseObject({}).optional(),
    }),
    async prepare(request, turn) {
      if (isOwnAction(request.action)) {
        throw new Refusal(403, 'own_action', 'Codex may not call the actions of Codex Bridge itself.');
      }
      const judge = async () => {
        const call = await resolveCall(home, request);
        return { call, consent: consentTo(call, await home.snapshot()) };
      };
      const { call, consent } = await judge();
      return {
        alters: true,
        subject: [call.action, ...call.entities].join(' '),
        consent,
        async run() {
          // A group or an area may have gained a member while a person was deciding.
          const now = (await judge()).consent;
          if (!isDeepStrictEqual([now.detail, now.needs], [consent.detail, consent.needs])) {
            throw new Refusal(409, 'targets_changed', 'Nothing was done, because its targets changed meanwhile.');
          }
          turn.signal.throwIfAborted();
          return perform(home, call, turn.signal);
        },
      };
    },
  });
  const isOffered = () =>
    home.status.access === 'change' && home.works('call_service', 'get_services', 'extract_from_target', 'snapshot');
  return { tools: (turn) => (!turn || isOffered() ? [tool] : []) };
}
