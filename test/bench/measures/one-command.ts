import { IN_SANDBOX, judge } from '../../../bridge/src/gate/commands/findings.ts';
import { readCommand } from '../../../bridge/src/gate/commands/reader.ts';
import { scanText } from '../../../bridge/src/gate/scan/rules.ts';
import { previewOfCommand } from '../../../bridge/src/secrets/preview.ts';
import { exec, say } from '../../stack/model.ts';
import type { Measure } from '../measure.ts';

const COMMAND = 'for f in a b; do echo "$f"; done | sort | head -1';

export default {
  title: 'A turn with one command',
  unit: 'ms',
  samples: 11,
  target: 1.1,
  part: {
    title: 'The same turn, adding only the rules',
    sample() {
      const began = performance.now();
      scanText(`Run ${crypto.randomUUID()}`);
      judge(readCommand(COMMAND, '/workspace').findings, IN_SANDBOX);
      previewOfCommand(COMMAND);
      scanText('a\n');
      return performance.now() - began;
    },
  },
  async prepare(side, model) {
    const prompt = await side.loadedChat();
    return async () => {
      const text = `Run ${crypto.randomUUID()}`;
      model.when(text, [exec(COMMAND)], [say('Done')]);
      return (await prompt(text)).totalMs;
    };
  },
} satisfies Measure;
