import type { Connection } from 'home-assistant-js-websocket';
import type { NewChat } from '../../bridge/src/contract/chats.ts';
import type { FeedFrame } from '../../bridge/src/contract/events.ts';
import type { ScriptedModel } from '../../dev/service/model.ts';
import { type Bridge, type BridgeOptions, startBridge } from '../../dev/stack/bridge.ts';
import { type Prompt, type Side, Stopwatch } from './measure.ts';

export interface BridgeSide extends Side {
  bridge: Bridge;
  /** Opens a chat that has had no turn. */
  newChat(choices?: NewChat): Promise<Prompt>;
}

function sideOf(bridge: Bridge) {
  const watches = new Map<string, Stopwatch>();
  const receive = (frame: FeedFrame) => {
    if (frame.type === 'item.delta') watches.get(frame.chat_id)?.delta(frame.text);
    if (frame.type === 'turn.updated' && frame.turn.ended_at) watches.get(frame.turn.chat_id)?.end(frame.turn.status);
  };
  async function newChat(choices?: NewChat): Promise<Prompt> {
    const chat = await bridge.newChat(choices);
    return async (text) => {
      const watch = new Stopwatch();
      watches.set(chat.id, watch);
      const [timed] = await Promise.all([watch.result, bridge.send(chat, text)]);
      return timed;
    };
  }
  async function loadedChat() {
    const prompt = await newChat();
    await prompt('Warm up');
    return prompt;
  }
  const side: BridgeSide = { bridge, pid: bridge.pid, dir: bridge.dir, newChat, loadedChat, stop: () => bridge.stop() };
  return { side, receive };
}

/** The built Bridge as the integration sees it: prompts over HTTP, text over the event socket. */
export async function startBridgeSide(model: ScriptedModel, options: Partial<BridgeOptions> = {}): Promise<BridgeSide> {
  const bridge = await startBridge({ model, guardian: 'off', ...options });
  await bridge.signIn();
  const { side, receive } = sideOf(bridge);
  const { socket } = await bridge.events();
  socket.removeAllListeners('message').on('message', (data) => receive(JSON.parse(data.toString())));
  return side;
}

/** A linked Bridge whose text comes as the panel gets it, over Home Assistant's WebSocket. */
export async function throughHomeAssistant(bridge: Bridge, socket: Connection): Promise<BridgeSide> {
  const { side, receive } = sideOf(bridge);
  await socket.subscribeMessage(receive, { type: 'codex_bridge/subscribe' });
  return side;
}
