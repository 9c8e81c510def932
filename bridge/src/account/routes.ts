import type { SignInAudit } from '../audit/sign-ins.ts';
import { Account, Model, Usage } from '../contract/account.ts';
import { listOf } from '../contract/common.ts';
import { BudgetReport } from '../contract/unattended.ts';
import type { Feed } from '../events/feed.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { ChatGptAccount } from './account.ts';
import type { Budget } from './budget.ts';
import type { Models } from './models.ts';

interface Needs {
  feed: Feed;
  account: ChatGptAccount;
  models: Models;
  budget: Budget;
  signInAudit: SignInAudit;
}

export function accountRoutes(server: Server, { feed, account, models, budget, signInAudit }: Needs): void {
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

  server.get('/v1/budget', { schema: { response: { 200: BudgetReport } } }, () => budget.report());
}
