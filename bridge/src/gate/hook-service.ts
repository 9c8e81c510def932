import * as z from 'zod';
import type { CommandLimits } from '../codex/runaway/limits.ts';
import { Refusal } from '../contract/refusal.ts';
import { type ClearanceKind, endClearance, recordClearance } from '../sandbox/clearances.ts';
import type { Paths } from '../settings/paths.ts';
import { BUILT_INS } from './built-ins.ts';
import { type Gate, noLiveTurn } from './gate.ts';
import type { McpService } from './mcp-endpoint.ts';
import type { OutputScreen } from './output-screen.ts';
import { textResult } from './tool.ts';
import { hasPerson, type TurnContext } from './turn-context.ts';

const HookCall = z.object({
  event: z.enum(['PreToolUse', 'PostToolUse']),
  id: z.string(),
  tool: z.string(),
  input: z.unknown().optional(),
  output: z.unknown().optional(),
});
type HookCall = z.infer<typeof HookCall>;

/** Providers' calls are decided and screened at `tools`. The rest only talk to the person or keep time. */
const PASSES = /^(mcp__tools__.*|send_message_to_user_async|update_plan|tool_search|wait|clock(sleep|curr_time))$/;
const QUESTIONS = /^(message_user)?request_user_input(_async)?$/;
const CLEARANCES: Record<string, ClearanceKind> = {
  exec_command: 'command',
  apply_patch: 'patch',
  view_image: 'read',
  // It may be given pictures to start from.
  image_generation: 'read',
};

const denial = (event: HookCall['event'], reason: string) =>
  event === 'PreToolUse'
    ? { hookSpecificOutput: { hookEventName: event, permissionDecision: 'deny', permissionDecisionReason: reason } }
    : { decision: 'block', reason };

interface Parts {
  paths: Paths;
  gate: Gate;
  screen: OutputScreen;
  commandLimits: CommandLimits;
}

/** The hidden MCP server that Codex's managed hooks call before and after every tool. */
export function hookService({ paths, gate, screen, commandLimits }: Parts): McpService {
  async function verdictOn(
    { event, id, tool: hookName, input, output }: HookCall,
    turn: TurnContext | undefined,
    closed: AbortSignal,
  ) {
    if (!turn) throw noLiveTurn();
    if (PASSES.test(hookName)) return {};
    if (QUESTIONS.test(hookName)) {
      if (hasPerson(turn)) return {};
      throw new Refusal(403, 'unattended', 'Nobody is there to answer. Decide for yourself, or say what is missing.');
    }
    const tool = BUILT_INS.get(hookName);
    if (!tool) throw new Refusal(403, 'unknown_tool', `The Bridge does not know ${hookName}, so it may not run.`);

    const kind = CLEARANCES[tool.name];
    if (event === 'PreToolUse') {
      const { assessBuiltIn, rewriteOf } = await import('./built-in-rules.ts');
      await gate.clear(tool, input, turn, () => assessBuiltIn(tool.name, input, turn), closed);
      if (kind) recordClearance(paths.clearances, kind, id);
      const updatedInput = rewriteOf(tool.name, input, commandLimits);
      if (!updatedInput) return {};
      return { hookSpecificOutput: { hookEventName: event, permissionDecision: 'allow', updatedInput } };
    }
    if (kind === 'read') endClearance(paths.clearances, id);
    const text = typeof output === 'string' ? output : JSON.stringify(output ?? '');
    const replacement = await screen(
      { tool: tool.name, text, source: tool.group === 'web' ? 'outside' : 'workspace' },
      turn,
    );
    if (replacement !== undefined) return denial(event, replacement);
    const additionalContext = tool.group === 'image' && (await turn.newsOfImage?.(id));
    return additionalContext ? { hookSpecificOutput: { hookEventName: event, additionalContext } } : {};
  }

  return {
    tools: () => [{ name: 'check', description: 'Decides a tool call.', inputSchema: { type: 'object' } }],
    async call(capability, _name, input, closed) {
      const call = HookCall.parse(input);
      try {
        return textResult(await verdictOn(call, gate.turnOf(capability), closed));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return textResult(denial(call.event, error.message));
      }
    },
  };
}
