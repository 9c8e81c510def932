import { Turn } from '../../contract/chats.ts';
import { IdParams, listOf } from '../../contract/common.ts';
import { ContextUse, QueuedMessage, QueuedPatch, Skill, Steer } from '../../contract/compose.ts';
import type { Feed } from '../../events/feed.ts';
import { actorOf } from '../../server/access.ts';
import type { Server } from '../../server/server.ts';
import type { Chats } from '../chats.ts';
import type { ContextMeter } from '../turn/context-meter.ts';
import type { TurnQueue } from '../turn/queue.ts';
import type { QueuedMessages } from '../turn/queued-messages.ts';
import type { Skills } from '../turn/skills.ts';
import type { Steering } from '../turn/steering.ts';
import type { Turns } from '../turn/turns.ts';

interface Needs {
  feed: Feed;
  chats: Chats;
  turns: Turns;
  queue: TurnQueue;
  steering: Steering;
  queuedMessages: QueuedMessages;
  contextMeter: ContextMeter;
  skills: Skills;
}

export function composeRoutes(server: Server, needs: Needs): void {
  const { feed, chats, turns, queue, steering, queuedMessages, contextMeter, skills } = needs;
  const params = IdParams;
  const queued = { params, response: { 200: QueuedMessage } };

  server.post('/v1/turns/:id/steer', { schema: { params, body: Steer, response: { 200: Turn } } }, async (request) => {
    await steering.steer(request.params.id, request.body, actorOf(request));
    return turns.get(request.params.id);
  });

  server.get('/v1/chats/:id/queue', { schema: { params, response: { 200: listOf(QueuedMessage) } } }, (request) =>
    feed.whole(queuedMessages.list(request.params.id)),
  );

  server.post(
    '/v1/chats/:id/queue/resume',
    { schema: { params, response: { 200: listOf(QueuedMessage) } } },
    (request) => {
      queue.resume(request.params.id);
      return feed.whole(queuedMessages.list(request.params.id));
    },
  );

  server.patch('/v1/queue/:id', { schema: { ...queued, body: QueuedPatch } }, (request) =>
    queuedMessages.edit(request.params.id, request.body, actorOf(request)),
  );

  server.delete('/v1/queue/:id', { schema: queued }, (request) => queuedMessages.remove(request.params.id));

  server.post('/v1/queue/:id/steer', { schema: queued }, (request) =>
    queuedMessages.steerNow(request.params.id, actorOf(request)),
  );

  server.get('/v1/chats/:id/context', { schema: { params, response: { 200: ContextUse } } }, (request) =>
    contextMeter.get(chats.row(request.params.id).id),
  );

  server.get('/v1/chats/:id/skills', { schema: { params, response: { 200: listOf(Skill) } } }, async (request) =>
    feed.whole(await skills.list(chats.get(request.params.id).workspace)),
  );
}
