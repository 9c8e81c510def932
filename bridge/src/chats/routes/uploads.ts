import { IdParams } from '../../contract/common.ts';
import { ChunkQuery, NewUpload, Upload } from '../../contract/files.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Server } from '../../server/server.ts';
import type { Uploads } from '../../workspaces/uploads.ts';
import type { Workspaces } from '../../workspaces/workspaces.ts';
import type { Chats } from '../chats.ts';

interface Needs {
  chats: Chats;
  uploads: Uploads;
  workspaces: Workspaces;
}

const BYTES = 'application/octet-stream';

export function uploadRoutes(server: Server, { chats, uploads, workspaces }: Needs): void {
  const response = { 200: Upload };
  const schema = { params: IdParams, response };

  server.post('/v1/uploads', { schema: { body: NewUpload, response } }, ({ body }) =>
    uploads.begin(body, body.chat_id && workspaces.open(chats.row(body.chat_id).folder)),
  );

  server.get('/v1/uploads/:id', { schema }, ({ params }) => uploads.get(params.id));

  server.delete('/v1/uploads/:id', { schema: { params: IdParams } }, async ({ params }, reply) => {
    await uploads.cancel(params.id);
    return reply.status(204).send();
  });

  // A scope of its own, so that no other route takes raw bytes.
  server.register(async (scope: Server) => {
    scope.addContentTypeParser(BYTES, { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
    scope.put('/v1/uploads/:id', { schema: { ...schema, querystring: ChunkQuery } }, ({ params, query, body }) => {
      if (!Buffer.isBuffer(body)) throw new Refusal(415, 'unsupported_media_type', `Send the bytes as ${BYTES}.`);
      return uploads.append(params.id, query.offset, body);
    });
  });
}
