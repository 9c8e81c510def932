import { IdParams, listOf } from '../../contract/common.ts';
import { Finding } from '../../contract/home-insight.ts';
import type { Server, Services } from '../../server/services.ts';

export function findingRoutes(server: Server, { feed, findings }: Services): void {
  server.get('/v1/home/findings', { schema: { response: { 200: listOf(Finding) } } }, async () =>
    feed.whole(await findings.list()),
  );

  server.post(
    '/v1/home/findings/:id/ignore',
    { schema: { params: IdParams, response: { 200: Finding } } },
    async (request) => {
      const finding = await findings.ignore(request.params.id);
      feed.publish({ type: 'finding.ignored' });
      return finding;
    },
  );
}
