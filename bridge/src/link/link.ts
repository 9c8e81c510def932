import { LinkRequest } from '../contract/link.ts';
import type { Due } from '../contract/schedules.ts';
import type { Feed } from '../events/feed.ts';
import type { Home } from './home.ts';
import type { HouseAddresses } from './house-addresses.ts';

const MAX_SUBSCRIPTIONS = 200;

/** The part of a WebSocket that the link needs, and where its claims of scheduled runs go. */
export interface LinkSocket {
  send(message: string): void;
  refuse(reason: string): void;
  claim(due: Due): void;
}

/** One connection from the integration, which carries a feed for each of its subscribers, and the home's answers. */
export class LinkSession {
  readonly #feed: Feed;
  readonly #home: Home;
  readonly #houseAddresses: HouseAddresses;
  readonly #socket: LinkSocket;
  readonly #subscriptions = new Map<number, () => void>();

  constructor(feed: Feed, home: Home, houseAddresses: HouseAddresses, socket: LinkSocket) {
    this.#houseAddresses = houseAddresses;
    this.#home = home;
    this.#feed = feed;
    this.#socket = socket;
  }

  receive(message: unknown): void {
    const { data: request } = LinkRequest.safeParse(message);
    if (!request) {
      this.#socket.refuse('invalid_request');
      return;
    }
    if (request.type === 'house_addresses') {
      this.#houseAddresses.report(request.addresses, request.hosts);
      return;
    }
    if (request.type === 'claim') {
      this.#socket.claim(request);
      return;
    }
    if (request.type !== 'subscribe' && request.type !== 'unsubscribe') {
      this.#home.receive(this.#socket, request);
      return;
    }
    const { id } = request;
    this.#subscriptions.get(id)?.();
    this.#subscriptions.delete(id);
    if (request.type === 'unsubscribe') return;
    if (this.#subscriptions.size >= MAX_SUBSCRIPTIONS) {
      this.#socket.refuse('too_many_subscriptions');
      return;
    }
    const forward = (frame: string) => this.#socket.send(`{"type":"feed","id":${id},"frame":${frame}}`);
    this.#subscriptions.set(id, this.#feed.subscribe(request.after, forward));
  }

  close(): void {
    this.#home.disconnect(this.#socket);
    for (const unsubscribe of this.#subscriptions.values()) unsubscribe();
    this.#subscriptions.clear();
  }
}
