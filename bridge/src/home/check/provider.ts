import * as z from 'zod';
import { defineTool, type ToolProvider } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { Sources } from '../model/items.ts';
import { look, type ReadTool } from '../read/tool.ts';
import { compact, Offset, pageOf } from '../results.ts';
import { configTool } from './config-tool.ts';
import type { Findings } from './findings.ts';
import { deadAutomations } from './problems.ts';
import { referencesTool } from './references-tool.ts';
import { type Replayer, tracesTool } from './traces-tool.ts';

const problemsTool = (home: Home, findings: Findings): ReadTool => ({
  uses: [],
  tool: defineTool({
    name: 'home_problems',
    group: 'home_read',
    description: 'Find failing or idle automations, broken references, long-unavailable devices and low batteries.',
    gives: 'Page<{kind,id,title,detail}>&{unchecked?:object[]}',
    input: z.strictObject({ offset: Offset }),
    prepare: ({ offset }) =>
      look('', async () => {
        const { found, unchecked } = await findings.survey();
        const problems = [
          ...found.map(({ kind, subject, title, detail }) => ({ kind, id: subject, title, detail })),
          ...deadAutomations(await home.snapshot()).map((dead) => ({ kind: 'dead_automation', ...dead })),
        ];
        const gaps = [...unchecked].map(([kind, reason]) => ({ kind, reason }));
        return { ...pageOf(problems, { offset }), ...compact({ unchecked: gaps }) };
      }),
  }),
});

/** The tools that explain how the home is configured, and what is wrong with it. */
export function insightTools(sources: Sources, findings: Findings, replay: Replayer): ToolProvider {
  const { home } = sources;
  const all = [configTool(sources), referencesTool(sources), tracesTool(home, replay), problemsTool(home, findings)];
  return {
    tools: (turn) => all.filter(({ uses }) => !turn || home.works('snapshot', ...uses)).map(({ tool }) => tool),
  };
}
