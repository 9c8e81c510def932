import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ScriptedModel, type Step, say } from '../../dev/service/model.ts';
import type { Prompt } from './measure.ts';

const GAP_MS = 20;

/** Has the model stream 50 deltas a second, and gives the time that each took from the model to the client. */
export async function pacedReply(model: ScriptedModel, prompt: Prompt, count: number): Promise<number[]> {
  const deltas = Array.from({ length: count }, () => `${crypto.randomUUID().slice(0, 4)} `);
  const sent: { at: number; length: number }[] = [];
  const pace = (delta: string): Step => [
    async () => {
      await sleep(GAP_MS);
      sent.push({ at: performance.now(), length: (sent.at(-1)?.length ?? 0) + delta.length });
    },
  ];
  const request = `Talk ${crypto.randomUUID()}`;
  model.when(request, [say(deltas.flatMap((delta) => [pace(delta), delta]))]);
  const { text, arrivals } = await prompt(request);
  assert.ok(text === deltas.join(''), 'The streamed text differs from what the model sent');
  return sent.map(({ at, length }) => (arrivals.find((arrival) => arrival.length >= length)?.at ?? Number.NaN) - at);
}
