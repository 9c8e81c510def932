import { IdParams } from '../../contract/common.ts';
import { ActionCall, ActionResult, ActionRun, ActionWait } from '../../contract/unattended.ts';
import type { Server, Services } from '../services.ts';

export function actionRoutes(server: Server, { actions }: Services): void {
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
}
