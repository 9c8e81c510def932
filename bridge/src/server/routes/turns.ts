import { NewTurn, Turn } from '../../contract/chats.ts';
import { IdParams } from '../../contract/common.ts';
import { actorOf } from '../access.ts';
import type { Server, Services } from '../services.ts';

export function turnRoutes(server: Server, { audit, turns, queue }: Services): void {
  const schema = { params: IdParams, response: { 200: Turn } };

  server.post('/v1/chats/:id/turns', { schema: { ...schema, body: NewTurn } }, (request) =>
    queue.send(request.params.id, request.body, actorOf(request)),
  );

  server.get('/v1/turns/:id', { schema }, ({ params }) => turns.get(params.id));

  server.post('/v1/turns/:id/stop', { schema }, (request) => {
    const { id, chat_id, ended_at } = turns.row(request.params.id);
    if (!ended_at) audit.note({ actor: actorOf(request), chat_id, action: 'turn.stop', subject: id });
    return queue.stop(id);
  });
}
