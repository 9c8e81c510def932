import { Readable } from 'node:stream';
import { Chat } from '../../contract/chats.ts';
import { IdParams, listOf } from '../../contract/common.ts';
import { SearchHit, SearchQuery } from '../../contract/search.ts';
import type { Feed } from '../../events/feed.ts';
import { actorOf } from '../../server/access.ts';
import type { Server } from '../../server/server.ts';
import type { Chats } from '../chats.ts';
import type { Organiser } from '../organiser.ts';
import type { Removal } from '../removal.ts';
import type { Search } from '../transcript/search.ts';
import { asAttachment } from './files.ts';

interface Needs {
  feed: Feed;
  chats: Chats;
  organiser: Organiser;
  removal: Removal;
  search: Search;
}

export function organiseRoutes(server: Server, { chats, feed, organiser, removal, search }: Needs): void {
  server.post('/v1/chats/:id/fork', { schema: { params: IdParams, response: { 200: Chat } } }, (request) =>
    organiser.fork(request.params.id, actorOf(request)),
  );

  server.delete('/v1/chats/:id', { schema: { params: IdParams } }, async (request, reply) => {
    await removal.deleteChat(request.params.id, actorOf(request));
    return reply.code(204).send();
  });

  server.get('/v1/chats/:id/export', { schema: { params: IdParams } }, ({ params }, reply) => {
    const name =
      chats
        .row(params.id)
        .title.match(/[\p{L}\p{N}\p{M}]+/gu)
        ?.join('-') ?? 'chat';
    return asAttachment(reply, `${name}.md`)
      .type('text/markdown; charset=utf-8')
      .send(Readable.from(organiser.export(params.id)));
  });

  server.get(
    '/v1/search',
    { schema: { querystring: SearchQuery, response: { 200: listOf(SearchHit) } } },
    ({ query }) => feed.stamp(search.find(query)),
  );
}
