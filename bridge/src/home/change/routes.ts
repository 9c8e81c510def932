import { Id, IdParams, listOf, PageQuery } from '../../contract/common.ts';
import {
  DigestedChange,
  HomeChange,
  HomeChangeOutcome,
  HomeChangeSummary,
  HomeReversal,
  HomeReversalQuery,
  HomeUndo,
} from '../../contract/home-changes.ts';
import { ChangedViews } from '../../contract/home-views.ts';
import type { Feed } from '../../events/feed.ts';
import { actorOf } from '../../server/access.ts';
import type { Server } from '../../server/server.ts';
import { digested } from './digest/stored.ts';
import type { Outcomes } from './outcomes.ts';
import type { Proposals } from './proposals.ts';
import type { Records } from './records.ts';
import type { HomeUndoer } from './undo.ts';

interface Needs {
  feed: Feed;
  records: Records;
  proposals: Proposals;
  outcomes: Outcomes;
  undoer: HomeUndoer;
}

const ChangesQuery = PageQuery.extend({ chat_id: Id.optional() });

export function homeChangeRoutes(server: Server, { feed, records, proposals, outcomes, undoer }: Needs): void {
  const one = { params: IdParams, response: { 200: HomeChange } };

  server.get(
    '/v1/home/changes',
    { schema: { querystring: ChangesQuery, response: { 200: listOf(HomeChangeSummary) } } },
    ({ query }) => {
      proposals.expire();
      return feed.stamp(records.page(query, query.chat_id));
    },
  );

  server.get('/v1/home/changes/:id', { schema: { ...one, response: { 200: DigestedChange } } }, ({ params }) => {
    proposals.expire();
    return digested(records, params.id);
  });

  server.get(
    '/v1/home/changes/:id/outcome',
    { schema: { params: IdParams, response: { 200: HomeChangeOutcome } } },
    ({ params }) => outcomes.of(params.id),
  );

  server.get('/v1/home/changes/:id/views', { schema: { ...one, response: { 200: ChangedViews } } }, ({ params }) =>
    records.viewsOf(params.id),
  );

  for (const way of ['undo', 'redo'] as const) {
    server.get(
      `/v1/home/changes/:id/${way}`,
      { schema: { params: IdParams, querystring: HomeReversalQuery, response: { 200: HomeReversal } } },
      ({ params, query }) => undoer.preview(way, params.id, query.later_edits),
    );

    server.post(`/v1/home/changes/:id/${way}`, { schema: { ...one, body: HomeUndo } }, (request) =>
      undoer.carryOut(way, request.params.id, request.body, actorOf(request)),
    );
  }

  server.delete('/v1/home/changes/:id/notice', { schema: one }, ({ params }) => {
    records.setNotice(params.id, 'dismissed');
    return records.get(params.id);
  });
}
