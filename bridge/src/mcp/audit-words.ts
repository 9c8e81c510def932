import type { Wording } from '../audit/actions.ts';

export const MCP_WORDS = {
  kind: 'mcp',
  actions: {
    'mcp.add': 'MCP server added',
    'mcp.change': 'MCP server changed',
    'mcp.remove': 'MCP server removed',
    'mcp.tool_changed': 'MCP tool changed by its server',
  },
} satisfies Wording;

declare module '../audit/actions.ts' {
  interface Audited {
    mcp: keyof typeof MCP_WORDS.actions;
  }
}
