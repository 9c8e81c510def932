import { IdParams } from '../contract/common.ts';
import { Schedule } from '../contract/schedules.ts';
import { ActionCall, ActionResult, ActionRun, ActionWait } from '../contract/unattended.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { Actions, ScheduleControl } from './actions.ts';

interface Needs {
  actions: Actions;
  schedules: ScheduleControl;
}

export function actionRoutes(server: Server, { actions, schedules }: Needs): void {
  const response = { 200: ActionResult };
  const schema = { params: IdParams, response };

  server.post('/link/actions/run', { schema: { body: ActionRun, response } }, ({ body }) => actions.run(body));

  server.get('/link/actions/turns/:id', { schema: { ...schema, querystring: ActionWait } }, ({ params, query }) =>
    actions.results.within(params.id, query.wait),
  );

  server.post('/link/actions/turns/:id/stop', { schema: { ...schema, body: ActionCall } }, ({ params, body }) =>
    actions.stop(params.id, body.caller),
  );

  server.post('/link/actions/schedules/:id/run', { schema: { ...schema, body: ActionCall } }, ({ params, body }) =>
    actions.runSchedule(params.id, body.caller),
  );

  const switched = { schema: { params: IdParams, response: { 200: Schedule } } };
  server.post('/link/actions/schedules/:id/pause', switched, (request) =>
    schedules.pause(request.params.id, actorOf(request)),
  );

  server.post('/link/actions/schedules/:id/resume', switched, (request) =>
    schedules.resumeOwnPause(request.params.id, actorOf(request)),
  );
}
