import { randomUUID } from 'node:crypto';
import type { McpServer } from '../../bridge/src/contract/mcp.ts';
import { call, say, type startModel } from '../../dev/service/model.ts';
import type { Bridge } from '../../dev/stack/bridge.ts';
import { pickTools } from './mcp.ts';

export const RETURN_ADDRESS = 'https://home.example.org/codex/extensions/sign-in';

/** What an administrator and Codex do with a server that has a sign-in. */
export function signInSteps(bridge: Bridge, model: Awaited<ReturnType<typeof startModel>>) {
  return {
    begin: ({ id }: McpServer, more: object = {}) =>
      bridge.request('POST', `/v1/mcp/servers/${id}/sign-in`, { redirect_uri: RETURN_ADDRESS, ...more }),

    /** Posts what the provider put in the address that the browser came back to. */
    finish: (back: URL) => bridge.request('POST', '/v1/mcp/sign-in', Object.fromEntries(back.searchParams)),

    /** Allows one of the server's tools, has real Codex call it, and gives what Codex got. */
    async callTool({ id }: McpServer, name: string, args: object = {}): Promise<string> {
      const { items } = await bridge.get<{ items: McpServer[] }>('/v1/mcp/servers');
      const server = items.find((each) => each.id === id);
      const tool = server?.tools.find((each) => each.name === name);
      if (!server || !tool) throw new Error(`The server has no tool ${name}: ${JSON.stringify(items)}`);
      await pickTools(bridge, server, { [name]: 'allow' });
      const prompt = `Task ${randomUUID()}`;
      model.when(prompt, [call(tool.policy_name, args, 'mcp__tools')], [say('Done')]);
      await bridge.runTurn(await bridge.newChat({ model: 'gpt-5.5' }), prompt);
      return model.requestsFor(prompt).at(-1)?.outputs[0] ?? '';
    },
  };
}
