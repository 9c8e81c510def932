import { IdParams } from '../../contract/common.ts';
import { PreviewQuery } from '../../contract/previews.ts';
import { openFile } from '../../files/confined.ts';
import type { Server, Services } from '../services.ts';

export function previewRoutes(server: Server, { chats, workspaces }: Services): void {
  const schema = { params: IdParams, querystring: PreviewQuery };
  server.get('/v1/chats/:id/preview', { schema }, async ({ params, query }, reply) => {
    await using file = await openFile(workspaces.open(chats.row(params.id).folder), query.path);
    const { previewOf } = await import('../../workspaces/preview.ts');
    const preview = await previewOf(file, query.path);
    // The panel fetches it. A browser that is led here must not show it.
    reply.header('content-disposition', 'attachment');
    if (!('bytes' in preview)) return preview;
    reply.type(preview.type);
    return preview.bytes;
  });
}
