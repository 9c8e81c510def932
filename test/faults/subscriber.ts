import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import type { FeedFrame } from '../../bridge/src/contract/events.ts';
import type { BridgeClient } from '../../dev/stack/bridge-client.ts';
import { insist, type Ledger } from './ledger.ts';

const REDIAL_MS = 50;

/** Follows the event feed, resuming from its cursor, and writes down what it was shown. */
export class Subscriber {
  readonly #dial: (after: number | undefined) => WebSocket;
  readonly #ledger: () => Ledger;
  #socket: WebSocket | undefined;
  #stalls = 0;
  #stopped = false;
  cursor: number | undefined;

  constructor(dial: (after: number | undefined) => WebSocket, ledger: () => Ledger) {
    this.#dial = dial;
    this.#ledger = ledger;
  }

  /** Rejects if an event is skipped or repeated. */
  async follow(): Promise<void> {
    while (!this.#stopped) {
      const socket = this.#dial(this.cursor);
      this.#socket = socket;
      await new Promise((closed, broken) => {
        socket.on('error', () => {}).on('close', closed);
        socket.on('message', (data) => {
          try {
            const message = JSON.parse(String(data));
            const frame = message.type === 'event' ? message.event : message;
            if ('seq' in frame) this.#take(frame);
          } catch (error) {
            broken(error);
          }
        });
      });
      await sleep(REDIAL_MS);
    }
  }

  /** Reads nothing until `meanwhile` is done. */
  async stall(meanwhile: () => Promise<unknown>): Promise<void> {
    this.#stalls++;
    const hold = setInterval(() => this.#socket?.pause(), REDIAL_MS);
    await meanwhile().finally(() => clearInterval(hold));
    if (--this.#stalls === 0) this.#socket?.resume();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#socket?.terminate();
  }

  #take(frame: FeedFrame): void {
    const { cursor } = this;
    this.cursor = frame.seq;
    if (frame.type === 'hello') {
      insist(!frame.resumed || frame.seq === cursor, 'lost', `A feed at ${cursor} resumed at ${frame.seq}`);
      return;
    }
    insist(frame.seq - 1 === cursor, 'lost', `Event ${frame.seq} followed ${cursor}`);
    const { shown, endings } = this.#ledger();
    if (frame.type === 'turn.updated' && frame.turn.ended_at) endings.set(frame.turn.id, frame.turn.status);
    if (frame.type === 'item.updated' && !shown.has(frame.item.id)) {
      shown.set(frame.item.id, { chat_id: frame.item.chat_id, text: '' });
    }
    const item = frame.type === 'item.delta' && shown.get(frame.item_id);
    if (item && frame.offset === item.text.length) item.text += frame.text;
  }
}

export const dialBridge = (bridge: BridgeClient, path: string) =>
  new WebSocket(bridge.url + path, { headers: { authorization: `Bearer ${bridge.token}` } });

/** Subscribes as the panel does. */
export function dialHome(url: string, access_token: string, after: number | undefined): WebSocket {
  const socket = new WebSocket(`${url}/api/websocket`);
  return socket.on('message', (data) => {
    const { type, success } = JSON.parse(String(data));
    if (type === 'auth_required') socket.send(JSON.stringify({ type: 'auth', access_token }));
    if (type === 'auth_ok') socket.send(JSON.stringify({ id: 1, type: 'codex_bridge/subscribe', after }));
    // The integration has not loaded yet.
    if (success === false) socket.close();
  });
}
