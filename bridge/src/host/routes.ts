import { listOf } from '../contract/common.ts';
import {
  HostAcknowledgement,
  HostOffer,
  HostPairing,
  HostRevocation,
  HostSelection,
  HostStatus,
  HostUser,
  NewHostSelection,
} from '../contract/host.ts';
import type { Feed } from '../events/feed.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { Host } from './host.ts';

interface Needs {
  feed: Feed;
  host: Host;
}

export function hostRoutes(server: Server, { feed, host }: Needs): void {
  const { access, selections } = host;
  const response = { 200: HostStatus };
  const revoked = { schema: { response: { 200: HostRevocation } } };

  server.post('/link/host/offers', { schema: { body: HostOffer } }, ({ body }) => {
    access.offer(body);
    return {};
  });

  server.get('/v1/host', { schema: { response } }, () => host.status());

  server.post('/v1/host/pairing', { schema: { body: HostPairing, response } }, async (request) => {
    await host.pair(request.body.slug, actorOf(request));
    return host.status();
  });

  server.delete('/v1/host/pairing', revoked, (request) => {
    const ending = host.revoke(actorOf(request));
    access.unpair(actorOf(request));
    return ending;
  });

  server.post('/v1/host/grant', { schema: { body: HostAcknowledgement, response } }, async (request) => {
    await access.acknowledge(request.body.warning_id, actorOf(request));
    return host.status();
  });

  server.delete('/v1/host/grant', revoked, (request) => host.revoke(actorOf(request)));

  server.get('/v1/host/selections', { schema: { response: { 200: listOf(HostSelection) } } }, () =>
    feed.whole(selections.list()),
  );

  server.post(
    '/v1/host/selections',
    { schema: { body: NewHostSelection, response: { 200: HostSelection } } },
    (request) => selections.select(request.body, actorOf(request)),
  );

  server.delete('/v1/host/selections/:kind/:id', { schema: { params: HostUser } }, (request, reply) => {
    selections.deselect(request.params, actorOf(request));
    return reply.code(204).send();
  });
}
