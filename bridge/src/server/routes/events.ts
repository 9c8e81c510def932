import { FeedQuery } from '../../contract/events.ts';
import type { Server, Services } from '../services.ts';
import { senderFor, socketOnly } from '../socket.ts';

export function eventRoutes(server: Server, { feed }: Services): void {
  server.get('/v1/events', { ...socketOnly, schema: { querystring: FeedQuery } }, (socket, { query }) => {
    socket.on('close', feed.subscribe(query.after, senderFor(socket)));
  });
}
