import { Id, IdParams, listOf, PageQuery } from '../../contract/common.ts';
import { HomeChange, HomeChangeOutcome, HomeChangeSummary, HomeUndo } from '../../contract/home-changes.ts';
import { actorOf } from '../../server/access.ts';
import type { Server, Services } from '../../server/services.ts';

const ChangesQuery = PageQuery.extend({ chat_id: Id.optional() });

export function homeChangeRoutes(server: Server, { feed, homeChanges }: Services): void {
  const { records, proposals, outcomes, undoer } = homeChanges;
  const one = { params: IdParams, response: { 200: HomeChange } };

  server.get(
    '/v1/home/changes',
    { schema: { querystring: ChangesQuery, response: { 200: listOf(HomeChangeSummary) } } },
    ({ query }) => {
      proposals.expire();
      return feed.stamp(records.page(query, query.chat_id));
    },
  );

  server.get('/v1/home/changes/:id', { schema: one }, ({ params }) => {
    proposals.expire();
    return records.get(params.id);
  });

  server.get(
    '/v1/home/changes/:id/outcome',
    { schema: { params: IdParams, response: { 200: HomeChangeOutcome } } },
    ({ params }) => outcomes.of(params.id),
  );

  server.post('/v1/home/changes/:id/undo', { schema: { ...one, body: HomeUndo } }, (request) =>
    undoer.undo(request.params.id, request.body, actorOf(request)),
  );

  server.delete('/v1/home/changes/:id/notice', { schema: one }, ({ params }) => {
    records.setNotice(params.id, 'dismissed');
    return records.get(params.id);
  });
}
