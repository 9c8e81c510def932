import { relative } from 'node:path';
import type { ItemContent, ItemStatus } from '../contract/items.ts';
import type { v2 } from './protocol.ts';

const MAX_COMMAND_PREVIEW = 2000;

/** Gives what the transcript keeps of a Codex item, which is never its output. */
export function contentOf(item: v2.ThreadItem, workspace: string): ItemContent | undefined {
  switch (item.type) {
    case 'agentMessage':
    case 'plan':
      return { kind: 'assistant', text: item.text };
    case 'reasoning':
      return { kind: 'reasoning', text: item.summary.join('\n\n') };
    case 'commandExecution':
      return { kind: 'command', text: previewOf(item), exit_code: item.exitCode };
    case 'fileChange': {
      const changes = item.changes.map(({ path, kind }) => ({ path: relative(workspace, path), change: kind.type }));
      return { kind: 'file_change', text: changes.map(({ path }) => path).join(', '), changes };
    }
    case 'mcpToolCall':
    case 'dynamicToolCall':
      return { kind: 'tool', text: item.tool };
    case 'imageView':
      return { kind: 'tool', text: 'view_image' };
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

/** `command` is wrapped in a shell call. A lone action holds the text as the model wrote it. */
function previewOf({ command, commandActions: [action, ...others] }: v2.ThreadItem & { type: 'commandExecution' }) {
  const text = action?.type === 'unknown' && others.length === 0 ? action.command : command;
  return text.length > MAX_COMMAND_PREVIEW ? `${text.slice(0, MAX_COMMAND_PREVIEW).toWellFormed()}…` : text;
}
