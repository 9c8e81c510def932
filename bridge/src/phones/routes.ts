import type { TurnQueue } from '../chats/turn/queue.ts';
import { IdParams, listOf } from '../contract/common.ts';
import { Phone, PhoneAnswer, Viewing } from '../contract/phones.ts';
import type { Feed } from '../events/feed.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { Phones } from './phones.ts';
import type { Pushes } from './pushes.ts';

interface Needs {
  feed: Feed;
  phones: Phones;
  pushes: Pushes;
  queue: TurnQueue;
}

const TEST = { title: 'Codex', message: 'This is a test. Codex can reach this phone.', screen: 'settings' };

export function phoneRoutes(server: Server, { feed, phones, pushes, queue }: Needs): void {
  server.get('/v1/phones', { schema: { response: { 200: listOf(Phone) } } }, async () =>
    feed.whole(await phones.list()),
  );

  server.post('/v1/phones/:id/test', { schema: { params: IdParams } }, async (request) => {
    await phones.notify(request.params.id, TEST);
    return {};
  });

  server.put('/v1/viewers/:id', { schema: { params: IdParams, body: Viewing } }, (request) => {
    pushes.viewers.set(request.params.id, request.body.chat_id);
    return {};
  });

  server.post('/link/phones/answer', { schema: { body: PhoneAnswer } }, (request) => {
    const actor = actorOf(request);
    pushes.answer(request.body, actor, (chatId, text) => queue.send(chatId, { text }, actor));
    return {};
  });
}
