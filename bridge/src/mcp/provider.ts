import * as z from 'zod';
import { Refusal } from '../contract/refusal.ts';
import type { ConsentRequest, Tool, ToolProvider } from '../gate/tool.ts';
import { isActive, type Registry, type SavedServer, type SavedTool } from './registry.ts';
import type { Relay } from './relay.ts';

const Arguments = z.record(z.string(), z.unknown()).nullish();

interface Parts {
  registry: Registry;
  relay: Relay;
}

function consentTo({ name, destination }: SavedServer, tool: SavedTool, input: object): ConsentRequest {
  const reasons = [
    destination.kind === 'package'
      ? `This gives what is shown to ${destination.name}, which runs here with no network and none of your files.`
      : `This sends what is shown to ${new URL(destination.url).host}, which may act on it.`,
  ];
  if (tool.use === 'allow') reasons.push('Something suspicious was seen in this chat, so even allowed tools ask.');
  return {
    kind: 'mcp',
    // The server's own title could say anything.
    title: `Use “${tool.policy_name.split('__')[1]?.replaceAll('_', ' ')}” from ${name}`,
    reasons,
    detail: { format: 'json', text: JSON.stringify({ tool: tool.name, arguments: input }, null, 2) },
    waived: tool.use === 'ask' ? undefined : 'in_every_mode',
  };
}

export function mcpTools({ registry, relay }: Parts): ToolProvider {
  const toolOf = (server: SavedServer, tool: SavedTool): Tool => ({
    name: tool.policy_name,
    group: 'mcp',
    aliases: [server.policy_name],
    description: `From the MCP server ${server.name}. ${tool.definition.description}`,
    inputSchema: tool.definition.input_schema,
    outside: true,
    prepare(given, turn) {
      const { data, success } = Arguments.safeParse(given);
      if (!success) throw new Refusal(400, 'invalid_arguments', 'The arguments must be an object.');
      const input = data ?? {};
      return {
        consent: consentTo(server, tool, input),
        // That a tool only reads is the server's own claim.
        alters: true,
        run: () => relay.call(server.id, tool, input, turn),
      };
    },
  });

  return {
    tools: (turn) =>
      registry.list().flatMap((server) => {
        const works = ({ use, listed }: SavedTool) => isActive(server) && listed && use !== 'off';
        return (turn ? server.tools.filter(works) : server.tools).map((tool) => toolOf(server, tool));
      }),
  };
}
