import { IdParams } from '../../contract/common.ts';
import { ReadQuery } from '../../contract/files.ts';
import type { Server, Services } from '../services.ts';

export function previewRoutes(server: Server, { chatFiles }: Services): void {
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
}
