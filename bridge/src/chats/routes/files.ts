import { basename } from 'node:path';
import type { FastifyReply } from 'fastify';
import type { Audit } from '../../audit/audit.ts';
import { IdParams } from '../../contract/common.ts';
import {
  FileMatches,
  FileMove,
  FileQuery,
  FileSearchQuery,
  FolderListing,
  FolderQuery,
  ListingQuery,
  PlacedFile,
  Placement,
  ReadQuery,
} from '../../contract/files.ts';
import { listFolder } from '../../files/listing.ts';
import { searchPaths } from '../../files/search.ts';
import { removeEntry, renameEntry } from '../../files/write.ts';
import { actorOf } from '../../server/access.ts';
import type { Server } from '../../server/server.ts';
import type { Uploads } from '../../workspaces/uploads.ts';
import type { Workspaces } from '../../workspaces/workspaces.ts';
import type { ChatFiles } from '../chat-files.ts';
import type { Chats } from '../chats.ts';
import type { Checkpoints } from '../undo/checkpoints.ts';

interface Needs {
  audit: Audit;
  chats: Chats;
  chatFiles: ChatFiles;
  checkpoints: Checkpoints;
  uploads: Uploads;
  workspaces: Workspaces;
}

/** Whatever a file holds, a browser only saves it. */
export function asAttachment(reply: FastifyReply, name: string): FastifyReply {
  const plain = name.replace(/[^\w .()-]/g, '_');
  const exact = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return reply
    .type('application/octet-stream')
    .header('content-disposition', `attachment; filename="${plain}"; filename*=UTF-8''${exact}`);
}

export function fileRoutes(server: Server, needs: Needs): void {
  const { audit, chats, chatFiles, checkpoints, uploads, workspaces } = needs;
  const params = IdParams;
  const rootOf = (chat: { id: string }) => workspaces.open(chats.row(chat.id).folder);

  server.get(
    '/v1/chats/:id/files',
    { schema: { params, querystring: ListingQuery, response: { 200: FolderListing } } },
    ({ params, query }) => listFolder(rootOf(params), query.path, query.cursor),
  );

  server.get(
    '/v1/chats/:id/files/search',
    { schema: { params, querystring: FileSearchQuery, response: { 200: FileMatches } } },
    async ({ params, query }) => ({ items: await searchPaths(rootOf(params), query.q), next_cursor: null }),
  );

  server.post(
    '/v1/chats/:id/files',
    { schema: { params, body: Placement, response: { 200: PlacedFile } } },
    async ({ params, body }) => {
      const [path] = await checkpoints.byHand<[string]>(params.id, async () => [
        await uploads.place(rootOf(params), body),
      ]);
      return { path };
    },
  );

  server.get('/v1/chats/:id/file', { schema: { params, querystring: ReadQuery } }, async ({ params, query }, reply) => {
    const file = await chatFiles.open(params.id, query.path, query.turn_id);
    const { size } = await file.stat();
    asAttachment(reply, basename(query.path)).header('content-length', size);
    if (size > 0) return reply.send(file.createReadStream({ end: size - 1 }));
    await file.close();
    return reply.send(Buffer.alloc(0));
  });

  server.get(
    '/v1/chats/:id/zip',
    { schema: { params, querystring: FolderQuery } },
    async ({ params, query }, reply) => {
      const root = rootOf(params);
      const name = basename(query.path || root);
      const { zipFolder } = await import('../../files/zip.ts');
      const zip = await zipFolder(root, query.path, name);
      return asAttachment(reply, `${name}.zip`).type('application/zip').send(zip);
    },
  );

  server.post('/v1/chats/:id/files/rename', { schema: { params, body: FileMove } }, async (request, reply) => {
    const { params, body } = request;
    await checkpoints.byHand(params.id, async () => {
      await renameEntry(rootOf(params), body.from, body.to);
      return [body.from, body.to];
    });
    audit.note({
      actor: actorOf(request),
      chat_id: params.id,
      action: 'file.rename',
      subject: `${body.from} → ${body.to}`,
    });
    return reply.status(204).send();
  });

  server.delete('/v1/chats/:id/file', { schema: { params, querystring: FileQuery } }, async (request, reply) => {
    const { params, query } = request;
    await checkpoints.byHand(params.id, async () => {
      await removeEntry(rootOf(params), query.path);
      return [query.path];
    });
    audit.note({ actor: actorOf(request), chat_id: params.id, action: 'file.delete', subject: query.path });
    return reply.status(204).send();
  });
}
