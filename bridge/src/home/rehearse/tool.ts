import { defineTool, type ToolProvider } from '../../gate/tool.ts';
import type { Sources } from '../model/items.ts';
import { look } from '../read/tool.ts';
import { Asked } from './asked.ts';

const DESCRIPTION = `Run an automation or script in a sealed copy of the home, asking nobody. Without scenarios it \
plays the recorded past, which tells why something did not happen even with no trace. ran_beside lists the other \
automations that were on in the copy, as they share its entities.`;

export function rehearsalTools(sources: Sources): ToolProvider {
  const tool = defineTool({
    name: 'home_rehearse',
    group: 'home_read',
    description: DESCRIPTION,
    gives:
      '{scenarios?:{name,result,failed?:string[],calls?:string[],left_out?:string[],[more:string]:unknown}[],past?:{runs:string[],calls?:string[],decisions?:object[],[more:string]:unknown},past_not_played?,concerns?:string[],ran_beside?:string[],note?}',
    input: Asked,
    prepare: (asked) =>
      look(asked.id ?? 'A draft', async () => {
        const { answer } = await import('./answer.ts');
        return answer(asked, sources);
      }),
  });
  return { tools: (turn) => (!turn || sources.home.works('snapshot', 'rehearse') ? [tool] : []) };
}
