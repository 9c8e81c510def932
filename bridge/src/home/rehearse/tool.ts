import { defineTool, type ToolProvider } from '../../gate/tool.ts';
import type { Sources } from '../model/items.ts';
import { look } from '../read/tool.ts';
import { Asked } from './asked.ts';

const DESCRIPTION = `Run a draft or an existing automation or script in a sealed copy of Home Assistant. It touches \
nothing and asks nobody. Give scenarios for "what if", or none to play the recorded past, which tells why something \
did not happen even with no trace.`;

export function rehearsalTools(sources: Sources): ToolProvider {
  const tool = defineTool({
    name: 'home_rehearse',
    group: 'home_read',
    description: DESCRIPTION,
    input: Asked,
    prepare: (asked) =>
      look(asked.id ?? 'A draft', async () => {
        const { answer } = await import('./answer.ts');
        return answer(asked, sources);
      }),
  });
  return { tools: (turn) => (!turn || sources.home.works('snapshot', 'rehearse') ? [tool] : []) };
}
