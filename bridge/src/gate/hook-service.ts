import * as z from 'zod';
import type { Gate } from './gate.ts';
import type { McpService } from './mcp-endpoint.ts';

const HookCall = z.object({
  event: z.enum(['PreToolUse', 'PostToolUse']),
  id: z.string(),
  tool: z.string(),
  input: z.unknown().optional(),
});

/** The hidden MCP server that Codex's managed hooks call before and after every tool. */
export function hookService(gate: Gate): McpService {
  async function verdictOn(capability: string, { event, id, tool, input }: z.infer<typeof HookCall>): Promise<object> {
    const turn = gate.turnOf(capability);
    if (event === 'PostToolUse') return turn ? {} : { decision: 'block', reason: 'The turn has ended.' };
    const refusal = await gate.decide({ id, tool, input }, turn);
    if (!refusal) return {};
    return {
      hookSpecificOutput: {
        hookEventName: event,
        permissionDecision: 'deny',
        permissionDecisionReason: refusal.message,
      },
    };
  }

  return {
    tools: () => [{ name: 'check', description: 'Decides a tool call.', inputSchema: { type: 'object' } }],
    async call(capability, _name, input) {
      const verdict = await verdictOn(capability, HookCall.parse(input));
      return { content: [{ type: 'text', text: JSON.stringify(verdict) }] };
    },
  };
}
