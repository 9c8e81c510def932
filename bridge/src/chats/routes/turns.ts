import type { Audit } from '../../audit/audit.ts';
import { NewTurn, Turn } from '../../contract/chats.ts';
import { IdParams } from '../../contract/common.ts';
import { actorOf } from '../../server/access.ts';
import type { Server } from '../../server/server.ts';
import { checkAttachments } from '../../workspaces/attachments.ts';
import type { Workspaces } from '../../workspaces/workspaces.ts';
import type { Chats } from '../chats.ts';
import type { Transcript } from '../transcript/transcript.ts';
import { overrideBlock } from '../turn/override.ts';
import type { TurnQueue } from '../turn/queue.ts';
import { retryTurn } from '../turn/retry.ts';
import type { Turns } from '../turn/turns.ts';

interface Needs {
  audit: Audit;
  chats: Chats;
  turns: Turns;
  transcript: Transcript;
  queue: TurnQueue;
  workspaces: Workspaces;
}

export function turnRoutes(server: Server, { audit, chats, turns, transcript, queue, workspaces }: Needs): void {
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

  server.post('/v1/turns/:id/override', { schema }, (request) =>
    overrideBlock({ turns, transcript, queue, audit }, request.params.id, actorOf(request)),
  );
}
