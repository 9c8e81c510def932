import { defineTool, type ToolProvider, textResult } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { HomeFiles } from '../model/home-files.ts';
import type { KeptScenarios } from '../rehearse/kept.ts';
import { rehearsalTold } from '../rehearse/telling.ts';
import { digestOf } from './digest/digest.ts';
import { reportOf } from './digest/telling.ts';
import { Proposal } from './input.ts';
import { changesIn, kindsTool } from './manual.ts';
import type { Proposals } from './proposals.ts';

const DESCRIPTION = `Propose changes to how the home is set up: automations, helpers, dashboards, files, names and \
more. Read an item before you edit it. Put all related changes in ONE \
call: one approval covers the batch. It is validated and rehearsed, then waits up to a week for a person, who sees \
the diff and can undo it later. Nothing has changed when this returns: say so, and do not wait. !secret, !include and \
!env_var cannot be added.`;

export function changeProvider(home: Home, files: HomeFiles, proposals: Proposals, kept: KeptScenarios): ToolProvider {
  const tool = defineTool({
    name: 'home_propose',
    group: 'home_change',
    description: DESCRIPTION,
    input: Proposal,
    prepare: ({ summary, changes, scenarios = [], replaces }, turn) => ({
      alters: true,
      // It only proposes. A person reviews the change before anything is applied.
      consent: 'exempt',
      subject: summary,
      async run() {
        const [{ plan }, { rehearsed }] = await Promise.all([import('./plan.ts'), import('./review/rehearsed.ts')]);
        const sources = { home, files, snapshot: await home.snapshot() };
        const batch = await plan(changesIn(changes), sources);
        const { rehearsal, replays, keepings } = await rehearsed(batch, scenarios, sources, kept);
        const planned = batch.planned.map(({ step, item }, place) => ({
          step,
          item: { ...item, replay: replays.get(place) ?? null },
        }));
        turn.signal.throwIfAborted();
        if (replaces) proposals.withdraw(replaces, turn.chatId);
        const { id, items } = proposals.add(summary, planned, turn, { rehearsal, keepings });
        return textResult({
          proposal: id,
          status: 'waiting for approval',
          ...reportOf({ items, digest: digestOf(planned) }),
          ...(rehearsal && { rehearsal: rehearsalTold(rehearsal) }),
        });
      },
    }),
  });
  // Each kind of change fails by itself, with the reason, if an operation that it needs is broken.
  return {
    tools: (turn) => (!turn || (home.status.connected && home.status.access === 'change') ? [tool, kindsTool] : []),
  };
}
