import * as z from 'zod';
import { CallRequest } from '../../control/targets.ts';
import { asked } from '../kinds/kind.ts';

export const CallChange = z
  .strictObject({ kind: z.literal('call'), ...CallRequest.shape })
  .describe(
    'An action to run once the rest has applied. Such as setting a new helper, or running a new script. Calls run once, ' +
      'in order, and stop at the first that fails. Undo does not take them back. A call may name what this proposal ' +
      'creates: the id is DOMAIN.NAME, with the name or alias in lower case and _ between words, and the result lists ' +
      'the ids under "creates". A new automation is on already. With nothing else to change, use home_call.',
  );
export type CallChange = z.infer<typeof CallChange>;

/** A call has no way back, so it is no step of the batch. */
export const askedCall = asked(CallChange, async () => []);
