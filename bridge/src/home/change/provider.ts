import { defineTool, type ToolProvider, textResult } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { HomeFiles } from '../model/home-files.ts';
import { digestOf } from './digest/digest.ts';
import { reportOf } from './digest/telling.ts';
import { Proposal } from './input.ts';
import type { Proposals } from './proposals.ts';

const DESCRIPTION = `Propose changes to automations, scripts, scenes, template entities, helpers, dashboards, and the \
ids, names, areas and labels of entities and devices. Read an item before you edit it. Put all related changes in ONE \
call: one approval covers the batch. Home Assistant validates it, then it waits up to a week for a person, who sees \
the diff and can undo it later. Nothing has changed when this returns: say so, and do not wait. !secret, !include and \
!env_var cannot be added.`;

export function changeProvider(home: Home, files: HomeFiles, proposals: Proposals): ToolProvider {
  const tool = defineTool({
    name: 'home_propose',
    group: 'home_change',
    description: DESCRIPTION,
    input: Proposal,
    prepare: ({ summary, changes, replaces }, turn) => ({
      alters: true,
      // It only proposes. A person reviews the change before anything is applied.
      consent: 'exempt',
      subject: summary,
      async run() {
        const { plan } = await import('./plan.ts');
        const planned = await plan(changes, { home, files, snapshot: await home.snapshot() });
        turn.signal.throwIfAborted();
        if (replaces) proposals.withdraw(replaces, turn.chatId);
        const { id, items } = proposals.add(summary, planned, turn);
        const report = reportOf({ items, digest: digestOf(planned) });
        return textResult({ proposal: id, status: 'waiting for approval', ...report });
      },
    }),
  });
  // Each kind of change fails by itself, with the reason, if an operation that it needs is broken.
  return { tools: (turn) => (!turn || (home.status.connected && home.status.access === 'change') ? [tool] : []) };
}
