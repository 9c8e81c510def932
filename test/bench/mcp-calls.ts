import { say, script } from '../../dev/service/model.ts';
import type { Measure } from './measure.ts';

/** Times whole turns in which one script calls `echo` this often, one call after another. */
export const turnWithCalls =
  (calls: number): Measure['prepare'] =>
  async (side, model) => {
    const prompt = await side.loadedChat();
    const source = `
      const { name } = ALL_TOOLS.find(({ name }) => name.endsWith('__echo'));
      for (let call = 0; call < ${calls}; call += 1) text(await tools[name]({ message: 'hello' }));`;
    return async () => {
      const text = `Call ${crypto.randomUUID()}`;
      model.when(text, [script(source)], [say('Done')]);
      const { totalMs } = await prompt(text);
      const output = model.requestsFor(text).at(-1)?.outputs[0] ?? '';
      if (output.split('Echo: hello').length !== calls + 1) throw new Error(`A call failed: ${output}`);
      return totalMs;
    };
  };
