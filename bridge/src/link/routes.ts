import { LINK_VERSIONS } from '../contract/common.ts';
import { HomeStatus } from '../contract/home.ts';
import { MAX_DEPTH, withinDepth } from '../contract/json.ts';
import { LinkInfo } from '../contract/link.ts';
import { LinkSession } from './link.ts';
import { VERSION } from '../settings/version.ts';
import type { Server, Services } from '../server/services.ts';
import { senderFor, socketOnly } from '../server/socket.ts';

const POLICY_VIOLATION = 1008;

export function linkRoutes(
  server: Server,
  { feed, home, houseAddresses, instanceId, checkup, entities, scheduling: { clock } }: Services,
): void {
  server.get('/v1/home', { schema: { response: { 200: HomeStatus } } }, () => home.status);

  server.get('/link/info', { schema: { response: { 200: LinkInfo } } }, () => ({
    instance_id: instanceId,
    version: VERSION,
    api: LINK_VERSIONS,
  }));

  server.get('/link/socket', socketOnly, (socket) => {
    const refuse = (reason: string) => socket.close(POLICY_VIOLATION, reason);
    const send = senderFor(socket);
    const session = new LinkSession(feed, home, houseAddresses, { send, refuse, claim: (due) => clock.claim(due) });
    const unwatch = checkup.watchRepairs((items) => send(JSON.stringify({ type: 'repairs', items })));
    socket.on('close', unwatch);
    const unreport = entities.watch((message) => send(JSON.stringify(message)));
    socket.on('close', unreport);
    const disarm = clock.watch((next) => send(JSON.stringify({ type: 'clock', next })));
    socket.on('close', disarm);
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
