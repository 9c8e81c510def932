import { once } from 'node:events';
import { WebSocket } from 'ws';
import type { FeedFrame, Hello, SequencedEvent } from '../../bridge/src/contract/events.ts';
import { until } from './wait.ts';

type EventOf<T extends SequencedEvent['type']> = Extract<SequencedEvent, { type: T }>;

/** Collects what a client of `/v1/events` sees. */
export class Feed {
  hello: Hello | undefined;
  readonly events: SequencedEvent[] = [];
  readonly socket: WebSocket;
  /** Settles with the close code. */
  readonly closed: Promise<number>;

  constructor(url: string, token: string) {
    this.socket = new WebSocket(url, { headers: { authorization: `Bearer ${token}` } });
    this.closed = new Promise((resolve) => this.socket.once('close', resolve));
    this.socket.on('message', (data) => {
      const frame: FeedFrame = JSON.parse(data.toString());
      if (frame.type === 'hello') this.hello = frame;
      else this.events.push(frame);
    });
  }

  static async open(url: string, token: string): Promise<Feed> {
    const feed = new Feed(url, token);
    await once(feed.socket, 'message');
    return feed;
  }

  ofType<T extends SequencedEvent['type']>(type: T): EventOf<T>[] {
    return this.events.filter((event): event is EventOf<T> => event.type === type);
  }

  /** The first such event, whether it has come already or is still to come. */
  waitFor<T extends SequencedEvent['type']>(type: T, test: (event: EventOf<T>) => boolean = () => true) {
    return until(`a ${type} event`, () => this.ofType(type).find(test));
  }

  /** The text that has been streamed into a chat as deltas. */
  streamed(chatId: string): string {
    return this.ofType('item.delta')
      .filter((delta) => delta.chat_id === chatId)
      .map((delta) => delta.text)
      .join('');
  }

  async close(): Promise<void> {
    this.socket.close();
    await this.closed;
  }
}
