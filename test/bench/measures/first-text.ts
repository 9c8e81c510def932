import type { Measure } from '../measure.ts';

export default {
  title: 'Prompt to first text',
  unit: 'ms',
  samples: 31,
  target: 1.12,
  async prepare(side) {
    const prompt = await side.loadedChat();
    return async () => (await prompt('Say something')).firstTextMs;
  },
} satisfies Measure;
