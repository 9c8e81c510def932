import assert from 'node:assert/strict';
import { say } from '../../../dev/service/model.ts';
import type { Measure } from '../measure.ts';

const DELTAS = Array.from({ length: 20_000 }, (_, index) => `w${index % 1000} `);

export default {
  title: 'A 20,000-delta reply',
  unit: 'ms',
  samples: 11,
  target: 1.25,
  prepare: async (side, model) => async () => {
    // A new chat each time keeps earlier replies out of the request.
    const prompt = await side.loadedChat();
    model.queue.push([say(DELTAS)]);
    const { totalMs, text } = await prompt('Say a lot');
    assert.ok(text === DELTAS.join(''), 'The streamed text differs from what the model sent');
    return totalMs;
  },
} satisfies Measure;
