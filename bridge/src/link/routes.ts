import { LINK_VERSIONS } from '../contract/common.ts';
import { FeedQuery } from '../contract/events.ts';
import { HomeStatus } from '../contract/home.ts';
import { MAX_DEPTH, withinDepth } from '../contract/json.ts';
import { LinkInfo } from '../contract/link.ts';
import type { Due } from '../contract/schedules.ts';
import type { Feed } from '../events/feed.ts';
import type { Server } from '../server/server.ts';
import { senderFor, socketOnly } from '../server/socket.ts';
import { VERSION } from '../settings/version.ts';
import type { Home } from './home.ts';
import type { HouseAddresses } from './house-addresses.ts';
import { LinkSession } from './link.ts';

/** A feature's own traffic on the link. */
export interface LinkUser {
  /** Called for each connection. What it returns is called when that closes. */
  watch(send: (message: object) => void): () => void;
  claim?(due: Due): void;
}

interface Needs {
  feed: Feed;
  home: Home;
  houseAddresses: HouseAddresses;
  instanceId: string;
  users(): LinkUser[];
}

const POLICY_VIOLATION = 1008;

export function linkRoutes(server: Server, { feed, home, houseAddresses, instanceId, users }: Needs): void {
  server.get('/v1/home', { schema: { response: { 200: HomeStatus } } }, () => home.status);

  server.get('/v1/events', { ...socketOnly, schema: { querystring: FeedQuery } }, (socket, { query }) => {
    socket.on('close', feed.subscribe(query.after, senderFor(socket)));
  });

  server.get('/link/info', { schema: { response: { 200: LinkInfo } } }, () => ({
    instance_id: instanceId,
    version: VERSION,
    api: LINK_VERSIONS,
  }));

  server.get('/link/socket', socketOnly, (socket) => {
    const refuse = (reason: string) => socket.close(POLICY_VIOLATION, reason);
    const send = senderFor(socket);
    const claim = (due: Due) => {
      for (const user of users()) user.claim?.(due);
    };
    const session = new LinkSession(feed, home, houseAddresses, { send, refuse, claim });
    for (const user of users()) {
      const unwatch = user.watch((message) => send(JSON.stringify(message)));
      socket.on('close', unwatch);
    }
    socket.on('close', () => session.close());
    socket.on('message', (data) => {
      try {
        session.receive(withinDepth(JSON.parse(String(data)), MAX_DEPTH.answer));
      } catch {
        refuse('invalid_request');
      }
    });
  });
}
