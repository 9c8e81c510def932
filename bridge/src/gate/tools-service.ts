import type { Audit } from '../audit/audit.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import type { Catalogue } from './catalogue.ts';
import { type Gate, noLiveTurn } from './gate.ts';
import type { McpService } from './mcp-endpoint.ts';
import type { OutputScreen } from './output-screen.ts';
import { type Tool, type ToolResult, textResult } from './tool.ts';
import { chatOf, type TurnContext } from './turn-context.ts';

interface Parts {
  gate: Gate;
  catalogue: Catalogue;
  audit: Audit;
  screen: OutputScreen;
}

function asErrorResult(error: unknown): ToolResult {
  if (!(error instanceof Refusal)) throw error;
  return { ...textResult(error.message), isError: true };
}

/** The MCP server through which Codex reaches every provider. A call is decided here, on the arguments that run. */
export function toolsService({ gate, catalogue, audit, screen }: Parts): McpService {
  async function run(tool: Tool, input: unknown, turn: TurnContext, closed: AbortSignal): Promise<ToolResult> {
    const call = await gate.clear(tool, input, turn, () => tool.prepare(input, turn), closed);
    let outcome = 'failed';
    try {
      const result = await call.run().catch(asErrorResult);
      if (!result.isError) outcome = 'completed';
      // Codex runs no hook on an error result, so all results are screened here.
      const text = result.content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
      const replacement = await screen({ tool: tool.name, text, source: tool.outside ? 'outside' : 'home' }, turn);
      return replacement === undefined ? result : { ...result, ...textResult(replacement) };
    } finally {
      audit.note({ actor: turn.actor, chat_id: chatOf(turn), action: 'tool.result', subject: tool.name, outcome });
    }
  }

  return {
    tools(capability) {
      const turn = gate.turnOf(capability);
      const offered = turn ? catalogue.offeredTo(turn) : [];
      // Not as `outputSchema`, which a model that calls tools directly never sees.
      return offered.map(({ name, description, gives, inputSchema }) => ({
        name,
        description: gives ? `${description}\nGives ${gives}` : description,
        inputSchema,
      }));
    },
    async call(capability, name, input, closed) {
      const turn = gate.turnOf(capability);
      const tool = turn && catalogue.find(name, turn);
      if (!turn || !tool) return asErrorResult(turn ? notFound('tool') : noLiveTurn());
      return run(tool, input, turn, closed).catch(asErrorResult);
    },
  };
}
