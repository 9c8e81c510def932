import type { Measure, Prompt } from '../measure.ts';
import { timed } from '../samples.ts';

const TURNS = 8;

export default {
  title: 'Eight turns at once',
  unit: 'ms',
  samples: 15,
  target: 1.12,
  args: ['--max-parallel-turns', String(TURNS)],
  async prepare(side) {
    const prompts: Prompt[] = [];
    while (prompts.length < TURNS) prompts.push(await side.loadedChat());
    return () => timed(() => Promise.all(prompts.map((prompt) => prompt('Say something'))));
  },
} satisfies Measure;
