import { IdParams, listOf, PageQuery } from '../contract/common.ts';
import {
  NewSchedule,
  Occurrence,
  OccurrenceQuery,
  PreviewRequest,
  Schedule,
  SchedulePatch,
  SchedulePreview,
  ScheduleRun,
} from '../contract/schedules.ts';
import type { Feed } from '../events/feed.ts';
import type { Home } from '../link/home.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import { occurrences, preview } from './calendar.ts';
import type { History } from './history.ts';
import type { Schedules } from './schedules.ts';
import type { ScheduleStore } from './store.ts';

interface Needs {
  feed: Feed;
  home: Home;
  schedules: Schedules;
  store: ScheduleStore;
  history: History;
}

export function scheduleRoutes(server: Server, { feed, home, schedules, store, history }: Needs): void {
  const response = { 200: Schedule };
  const one = { schema: { params: IdParams, response } };
  const oneRun = { schema: { params: IdParams, response: { 200: ScheduleRun } } };
  const all = { schema: { response: { 200: listOf(Schedule) } } };

  server.post(
    '/v1/schedules/preview',
    { schema: { body: PreviewRequest, response: { 200: SchedulePreview } } },
    (request) => preview(request.body, home.status.time_zone),
  );

  server.get(
    '/v1/schedules/occurrences',
    { schema: { querystring: OccurrenceQuery, response: { 200: listOf(Occurrence) } } },
    ({ query }) => feed.whole(occurrences(store.all(), Date.parse(query.from), Date.parse(query.to))),
  );

  server.get('/v1/schedules', all, () => feed.whole(schedules.list()));

  server.post('/v1/schedules', { schema: { body: NewSchedule, response } }, (request) =>
    schedules.create(request.body, actorOf(request)),
  );

  server.post('/v1/schedules/pause-all', all, (request) => {
    schedules.pauseAll(actorOf(request));
    return feed.whole(schedules.list());
  });

  server.post('/v1/schedules/resume-all', all, (request) => {
    schedules.resumeAll(actorOf(request));
    return feed.whole(schedules.list());
  });

  server.get('/v1/schedules/:id', one, (request) => schedules.get(request.params.id));

  server.patch('/v1/schedules/:id', { schema: { params: IdParams, body: SchedulePatch, response } }, (request) =>
    schedules.update(request.params.id, request.body, actorOf(request)),
  );

  server.delete('/v1/schedules/:id', one, (request) => schedules.delete(request.params.id, actorOf(request)));

  server.post('/v1/schedules/:id/pause', one, (request) => schedules.pause(request.params.id, actorOf(request)));

  server.post('/v1/schedules/:id/resume', one, (request) => schedules.resume(request.params.id, actorOf(request)));

  server.post('/v1/schedules/:id/run', oneRun, (request) => schedules.runNow(request.params.id, actorOf(request)));

  server.get(
    '/v1/schedules/:id/runs',
    { schema: { params: IdParams, querystring: PageQuery, response: { 200: listOf(ScheduleRun) } } },
    ({ params, query }) => feed.stamp(history.page(store.get(params.id).id, query)),
  );

  server.get('/v1/schedule-runs/:id', oneRun, (request) => history.get(request.params.id));

  server.post('/v1/schedule-runs/:id/dismiss', oneRun, (request) => history.dismiss(request.params.id));
}
