import type { FeedFrame } from '../../bridge/src/contract/events.ts';
import { startBridge } from '../stack/bridge.ts';
import { addServer, pickTools } from '../stack/mcp.ts';
import type { ScriptedModel } from '../stack/model.ts';
import { type McpSetting, type Side, Stopwatch } from './measure.ts';

/** The built Bridge as the integration sees it: prompts over HTTP, text over the event socket. */
export async function startBridgeSide(model: ScriptedModel, bundle?: string, mcp?: McpSetting): Promise<Side> {
  const relaying = mcp && { network: mcp.network, args: ['--enable-mcp'] };
  const bridge = await startBridge({ model, ...(bundle && { bundle }), ...relaying });
  if (mcp) {
    const server = await addServer(bridge, { name: 'Bench', url: mcp.url, reach: 'public' });
    await pickTools(bridge, server, { echo: 'allow' });
  }
  await bridge.signIn();
  const { socket } = await bridge.events();
  const watches = new Map<string, Stopwatch>();
  socket.removeAllListeners('message').on('message', (data) => {
    const frame: FeedFrame = JSON.parse(data.toString());
    if (frame.type === 'item.delta') watches.get(frame.chat_id)?.delta(frame.text);
    if (frame.type === 'turn.updated' && frame.turn.ended_at) watches.get(frame.turn.chat_id)?.end(frame.turn.status);
  });

  return {
    async loadedChat() {
      const chat = await bridge.newChat();
      const prompt = async (text: string) => {
        const watch = new Stopwatch();
        watches.set(chat.id, watch);
        const [timed] = await Promise.all([watch.result, bridge.send(chat, text)]);
        return timed;
      };
      await prompt('Warm up');
      return prompt;
    },
    stop: () => bridge.stop(),
  };
}
