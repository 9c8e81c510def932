import { Account, Model, Usage } from '../contract/account.ts';
import { listOf } from '../contract/common.ts';
import { actorOf } from '../server/access.ts';
import type { Server, Services } from '../server/services.ts';

export function accountRoutes(server: Server, { account, models, feed, signInAudit }: Services): void {
  const schema = { response: { 200: Account } };
  server.get('/v1/account', { schema }, () => account.current);
  server.post('/v1/account/login', { schema }, (request) =>
    signInAudit.signIn(actorOf(request), () => account.startLogin()),
  );
  server.delete('/v1/account/login', { schema }, () => account.cancelLogin());
  server.post('/v1/account/logout', { schema }, (request) =>
    signInAudit.signOut(actorOf(request), () => account.logout()),
  );

  server.get('/v1/account/usage', { schema: { response: { 200: Usage } } }, () => account.usage());

  server.get('/v1/models', { schema: { response: { 200: listOf(Model) } } }, async () =>
    feed.whole(await models.list()),
  );
}
