import type { Threads } from '../../codex/threads.ts';
import { Chat, ChatPatch, ChatQuery, NewChat } from '../../contract/chats.ts';
import { IdParams, listOf } from '../../contract/common.ts';
import { CommandOutput, ItemList, ItemsQuery } from '../../contract/items.ts';
import type { Feed } from '../../events/feed.ts';
import type { Grants } from '../../gate/grants.ts';
import { actorOf } from '../../server/access.ts';
import type { Server } from '../../server/server.ts';
import type { ChatFiles } from '../chat-files.ts';
import type { Chats } from '../chats.ts';
import type { Organiser } from '../organiser.ts';
import { commandOutput } from '../transcript/command-output.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { Turns } from '../turn/turns.ts';

interface Needs {
  feed: Feed;
  grants: Grants;
  threads: Threads;
  chats: Chats;
  chatFiles: ChatFiles;
  turns: Turns;
  transcript: Transcript;
  organiser: Organiser;
}

export function chatRoutes(server: Server, needs: Needs): void {
  const { chats, chatFiles, turns, transcript, organiser, feed, grants, threads } = needs;
  const response = { 200: Chat };

  server.get('/v1/chats', { schema: { querystring: ChatQuery, response: { 200: listOf(Chat) } } }, ({ query }) =>
    feed.stamp(chats.list(query)),
  );

  server.post('/v1/chats', { schema: { body: NewChat.nullish(), response } }, (request) =>
    chats.create(request.body ?? {}, actorOf(request)),
  );

  server.get('/v1/chats/:id', { schema: { params: IdParams, response } }, ({ params }) => chats.get(params.id));

  server.patch('/v1/chats/:id', { schema: { params: IdParams, body: ChatPatch, response } }, (request) =>
    organiser.update(request.params.id, request.body, actorOf(request)),
  );

  server.delete('/v1/chats/:id/flag', { schema: { params: IdParams, response } }, (request) => {
    const { id } = chats.row(request.params.id);
    grants.clearFlag(id, actorOf(request));
    return chats.get(id);
  });

  server.get(
    '/v1/chats/:id/items',
    { schema: { params: IdParams, querystring: ItemsQuery, response: { 200: ItemList } } },
    ({ params, query }) => {
      const page = transcript.window(chats.row(params.id).id, query);
      return feed.stamp({ ...page, items: chatFiles.placed(params.id, page.items) });
    },
  );

  server.get(
    '/v1/items/:id/output',
    { schema: { params: IdParams, response: { 200: CommandOutput } } },
    async ({ params }) => ({ output: await commandOutput({ transcript, turns, threads }, params.id) }),
  );
}
