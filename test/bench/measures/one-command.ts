import { exec, say } from '../../../dev/service/model.ts';
import type { Measure } from '../measure.ts';

const COMMAND = 'for f in a b; do echo "$f"; done | sort | head -1';

export default {
  title: 'A turn with one command',
  unit: 'ms',
  samples: 21,
  async prepare(side, model) {
    const prompt = await side.loadedChat();
    return async () => {
      const text = `Run ${crypto.randomUUID()}`;
      model.when(text, [exec(COMMAND)], [say('Done')]);
      return (await prompt(text)).totalMs;
    };
  },
} satisfies Measure;
