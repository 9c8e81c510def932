import type { Catalogue } from '../../gate/catalogue.ts';
import { defineTool, type ToolProvider, textResult } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import { CONTROL_TOOL } from '../control/tool.ts';
import type { HomeFiles } from '../model/home-files.ts';
import type { KeptScenarios } from '../rehearse/kept.ts';
import { rehearsalTold } from '../rehearse/telling.ts';
import { askedCall } from './calls/input.ts';
import type { Conversations } from './conversations.ts';
import { digestOf } from './digest/digest.ts';
import { reportOf } from './digest/telling.ts';
import { Proposal } from './input.ts';
import { changesIn, kindsTool } from './manual.ts';
import type { Proposals } from './proposals.ts';
import { controlDenied } from './sequels.ts';

const DESCRIPTION = `Propose changes to how the home is set up. They are checked and rehearsed, then wait for the \
user, who can undo them later. Nothing has changed when this returns; do not wait. !secret, !include and !env_var \
cannot be added to an item.`;

interface Parts {
  home: Home;
  files: HomeFiles;
  proposals: Proposals;
  kept: KeptScenarios;
  conversations: Conversations;
  catalogue: Catalogue;
}

export function changeProvider({ home, files, proposals, kept, conversations, catalogue }: Parts): ToolProvider {
  const tool = defineTool({
    name: 'home_propose',
    group: 'home_change',
    description: DESCRIPTION,
    gives:
      '{proposal,status,items:{title,warnings?:string[],sensitive?:string[]}[],creates?:string[],rehearsal?:object,irreversible?:string[],restart?,[more:string]:unknown}',
    input: Proposal,
    prepare: ({ summary, changes, scenarios = [], carry_on: next, replaces }, turn) => ({
      alters: true,
      // It only proposes. A person reviews the change before anything is applied.
      consent: 'exempt',
      subject: summary,
      async run() {
        const asked = changesIn(changes);
        if (asked.some((change) => change.asked === askedCall) && !catalogue.permits(CONTROL_TOOL, turn)) {
          throw controlDenied('Nothing was proposed. Leave the calls out.');
        }
        const [{ plan }, { wholeOf }, { rehearsed }, { viewsAfter }] = await Promise.all([
          import('./plan.ts'),
          import('./whole.ts'),
          import('./review/rehearsed.ts'),
          import('./review/views.ts'),
        ]);
        const sources = { home, files, snapshot: await home.snapshot() };
        const batch = await plan(asked, sources);
        const { calls, creates, needs } = await wholeOf(asked, batch, sources);
        const { rehearsal, replays, keepings, scenariosNotRun } = await rehearsed(batch, scenarios, sources, kept);
        const views = await viewsAfter(batch.checked, sources);
        const drawn = Map.groupBy(views?.items ?? [], ({ item }) => item);
        const planned = batch.planned.map(({ step, item }, place) => ({
          step,
          item: { ...item, needs: needs[place], replay: replays.get(place) ?? null, views: drawn.get(place)?.length },
        }));
        turn.signal.throwIfAborted();
        const resumption = next === undefined ? undefined : conversations.resumptionOf(turn);
        const carryOn = next && typeof resumption === 'object' ? { next, resumption } : undefined;
        if (replaces) proposals.withdraw(replaces, turn.chatId);
        const { id, items } = proposals.add(summary, planned, turn, { rehearsal, keepings, views }, { calls, carryOn });
        return textResult({
          proposal: id,
          status: 'waiting for approval',
          ...reportOf({ items, digest: digestOf(planned) }),
          ...(creates.length > 0 && { creates }),
          ...(resumption && { carry_on: carryOn ? 'Approval resumes you. End your turn now.' : resumption }),
          ...(rehearsal && { rehearsal: rehearsalTold(rehearsal) }),
          ...(scenariosNotRun && { scenarios_not_run: scenariosNotRun }),
        });
      },
    }),
  });
  // Each kind of change fails by itself, with the reason, if an operation that it needs is broken.
  return {
    tools: (turn) => (!turn || (home.status.connected && home.status.access === 'change') ? [tool, kindsTool] : []),
  };
}
