import { retryTurn } from '../retry.ts';
import { NewTurn, Turn } from '../../contract/chats.ts';
import { IdParams } from '../../contract/common.ts';
import { checkAttachments } from '../../workspaces/attachments.ts';
import { actorOf } from '../../server/access.ts';
import type { Server, Services } from '../../server/services.ts';

export function turnRoutes(server: Server, { audit, chats, turns, transcript, queue, workspaces }: Services): void {
  const schema = { params: IdParams, response: { 200: Turn } };

  server.post('/v1/chats/:id/turns', { schema: { ...schema, body: NewTurn } }, async (request) => {
    const { params, body } = request;
    if (body.attachments && !turns.repeatOf(params.id, body)) {
      await checkAttachments(workspaces.open(chats.row(params.id).folder), body.attachments);
    }
    return queue.send(params.id, body, actorOf(request));
  });

  server.get('/v1/turns/:id', { schema }, ({ params }) => turns.get(params.id));

  server.post('/v1/turns/:id/retry', { schema }, (request) =>
    retryTurn({ turns, transcript, queue }, request.params.id, actorOf(request)),
  );

  server.post('/v1/turns/:id/stop', { schema }, (request) => {
    const { id, chat_id, ended_at } = turns.row(request.params.id);
    if (!ended_at) audit.note({ actor: actorOf(request), chat_id, action: 'turn.stop', subject: id });
    return queue.stop(id);
  });
}
