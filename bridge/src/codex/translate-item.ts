import { relative } from 'node:path';
import type { ItemContent, ItemStatus } from '../contract/items.ts';
import { unwrapCommand } from '../sandbox/wrapped-command.ts';
import { previewOfCommand } from '../secrets/preview.ts';
import type { v2 } from './protocol.ts';

const STEP_STATES = { pending: 'pending', inProgress: 'started', completed: 'done' } as const;

function subjectOfSearch({ query, action }: Extract<v2.ThreadItem, { type: 'webSearch' }>): string {
  if (action?.type === 'search') return action.queries?.join(', ') || action.query || query;
  return (action && 'url' in action && action.url) || query;
}

export function checklistOf({ explanation, plan }: v2.TurnPlanUpdatedNotification): ItemContent {
  const steps = plan.map(({ step, status }) => ({ text: step, state: STEP_STATES[status] }));
  return { kind: 'checklist', text: explanation ?? '', steps };
}

/** Gives what the transcript keeps of a Codex item, which is never its output. */
export function contentOf(item: v2.ThreadItem, workspace: string): ItemContent | undefined {
  switch (item.type) {
    case 'agentMessage':
      return { kind: 'assistant', text: item.text };
    case 'plan':
      return { kind: 'proposed_plan', text: item.text };
    case 'reasoning':
      return { kind: 'reasoning', text: item.summary.join('\n\n') };
    case 'commandExecution':
      return { kind: 'command', text: previewOfCommand(unwrapCommand(item.command)), exit_code: item.exitCode };
    case 'fileChange': {
      const changes = item.changes.map(({ path, kind }) => ({ path: relative(workspace, path), change: kind.type }));
      return { kind: 'file_change', text: changes.map(({ path }) => path).join(', '), changes };
    }
    case 'mcpToolCall':
    case 'dynamicToolCall':
      return { kind: 'tool', text: item.tool };
    case 'imageView':
      return { kind: 'tool', text: 'view_image' };
    case 'webSearch':
      return { kind: 'search', text: previewOfCommand(subjectOfSearch(item)) };
    case 'imageGeneration':
      return { kind: 'image', text: '' };
    case 'contextCompaction':
      return {
        kind: 'notice',
        code: 'compacted',
        level: 'info',
        text: 'Codex summarised earlier messages to make room.',
      };
    default:
      return undefined;
  }
}

export function endStatusOf(item: v2.ThreadItem): ItemStatus {
  return 'status' in item && (item.status === 'failed' || item.status === 'declined') ? 'failed' : 'completed';
}
