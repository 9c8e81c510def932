import { exec, say } from '../../stack/model.ts';
import type { Measure } from '../measure.ts';

// The Bridge's side also pays for the hooks, the audit and storage, so this bounds the rules' share from above.
export default {
  title: 'A turn with one command',
  unit: 'ms',
  samples: 21,
  target: 1.1,
  async prepare(side, model) {
    const prompt = await side.loadedChat();
    return async () => {
      const text = `Run ${crypto.randomUUID()}`;
      model.when(text, [exec('for f in a b; do echo "$f"; done | sort | head -1')], [say('Done')]);
      return (await prompt(text)).totalMs;
    };
  },
} satisfies Measure;
