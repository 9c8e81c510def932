import { IdParams } from '../../contract/common.ts';
import { ReadQuery } from '../../contract/files.ts';
import { FileVersion } from '../../contract/previews.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Server } from '../../server/server.ts';
import type { ChatFiles } from '../chat-files.ts';
import type { Chats } from '../chats.ts';

interface Needs {
  chats: Chats;
  chatFiles: ChatFiles;
}

export function previewRoutes(server: Server, { chats, chatFiles }: Needs): void {
  const schema = { params: IdParams, querystring: ReadQuery };
  server.get('/v1/chats/:id/preview', { schema }, async ({ params, query }, reply) => {
    await using file = await chatFiles.open(params.id, query.path, query.turn_id);
    const { previewOf } = await import('../../workspaces/preview.ts');
    const preview = await previewOf(file, query.path);
    // The panel fetches it. A browser that is led here must not show it.
    reply.header('content-disposition', 'attachment');
    if (!('bytes' in preview)) return preview;
    reply.type(preview.type);
    return preview.bytes;
  });

  const versioned = { schema: { ...schema, response: { 200: FileVersion } } };
  server.get('/v1/chats/:id/file/version', versioned, async ({ params, query }) => {
    await using file = await chatFiles.open(chats.row(params.id).id, query.path, query.turn_id).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      return null;
    });
    // No program can set the time of change, as it can the time of modification.
    const stats = await file?.stat({ bigint: true });
    return { version: stats ? `${stats.ino}-${stats.size}-${stats.ctimeNs}` : null };
  });
}
