import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../contract/refusal.ts';
import { defineTool, type ToolProvider, textResult } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import { bounded, compact, withLocalTimes } from '../results.ts';
import { consentTo, refuseOwnAction } from './consent.ts';
import { perform } from './perform.ts';
import { CallRequest, resolveCall } from './targets.ts';

const DESCRIPTION = `Run an action now. The user is asked, unless they granted it. Only the outcomes changed and \
already_so mean done.`;

export const CONTROL_TOOL = { name: 'home_call', group: 'home_control' } as const;

export function controlTools(home: Home): ToolProvider {
  const tool = defineTool({
    ...CONTROL_TOOL,
    description: DESCRIPTION,
    gives: '{summary,code?,entities?:{entity_id,outcome,before?,after?,attributes?:object}[],response?:unknown}',
    input: CallRequest,
    async prepare(request, turn) {
      refuseOwnAction(request.action);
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
          const { report, isError } = await perform(home, call, turn.signal);
          return { ...textResult(bounded(withLocalTimes(compact(report), home.status.time_zone))), isError };
        },
      };
    },
  });
  const isOffered = () =>
    home.status.access === 'change' && home.works('call_service', 'get_services', 'extract_from_target', 'snapshot');
  return { tools: (turn) => (!turn || isOffered() ? [tool] : []) };
}
