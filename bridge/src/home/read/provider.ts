import type { Catalogue } from '../../gate/catalogue.ts';
import type { ToolProvider } from '../../gate/tool.ts';
import type { TurnContext } from '../../gate/turn-context.ts';
import type { Home } from '../../link/home.ts';
import type { Quota } from '../../workspaces/quota.ts';
import { actionsTool } from './actions.ts';
import { agendaTool } from './agenda.ts';
import { briefings } from './briefing.ts';
import { cameraTool, templateTool } from './consented.ts';
import { energyTool } from './energy.ts';
import { healthTools } from './health.ts';
import { historyTool } from './history.ts';
import { logbookTool } from './logbook.ts';
import { appLogTool, systemLogTool } from './logs.ts';
import { searchTools } from './search.ts';
import { statisticsTool } from './statistics.ts';

interface Parts {
  home: Home;
  catalogue: Catalogue;
  quota: Quota;
}

/** The tools that look at the home, and the briefing that goes with them. */
export function reading({ home, catalogue, quota }: Parts) {
  const appLog = appLogTool(home);
  const all = [
    ...searchTools(home),
    actionsTool(home),
    historyTool(home, quota),
    logbookTool(home, quota),
    statisticsTool(home, quota),
    energyTool(home, quota),
    systemLogTool(home),
    appLog,
    ...healthTools(home),
    agendaTool(home),
    cameraTool(home),
    templateTool(home),
  ];
  const working = () =>
    all.filter((each) => home.works('snapshot', ...each.uses) && (each !== appLog || home.status.app_logs.length));
  const tools: ToolProvider = { tools: (turn) => (turn ? working() : all).map(({ tool }) => tool) };

  const briefingFor = briefings(home);
  const maySearch = (turn: TurnContext) =>
    working().some(({ tool }) => tool.name === 'home_search' && catalogue.permits(tool, turn));
  const briefing = {
    name: 'The briefing on the home',
    read: (turn: TurnContext) => (maySearch(turn) ? briefingFor(turn) : ''),
  };
  return { tools, briefing };
}
