import { IdParams, listOf } from '../../contract/common.ts';
import { Finding } from '../../contract/home-insight.ts';
import type { Feed } from '../../events/feed.ts';
import type { Server } from '../../server/server.ts';
import type { Findings } from './findings.ts';

interface Needs {
  feed: Feed;
  findings: Findings;
}

export function findingRoutes(server: Server, { feed, findings }: Needs): void {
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
