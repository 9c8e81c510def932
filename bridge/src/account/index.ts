import type { Audit } from '../audit/audit.ts';
import { SignInAudit } from '../audit/sign-ins.ts';
import { CodexAccountApi } from '../codex/account-api.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { Server } from '../server/server.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';
import type { Restore } from '../store/restore.ts';
import { isTornJson } from '../store/snapshot.ts';
import { ChatGptAccount } from './account.ts';
import { Budget } from './budget.ts';
import { Models } from './models.ts';
import { ProviderTools } from './provider-tools.ts';
import { accountRoutes } from './routes.ts';

interface Needs {
  db: Database;
  feed: Feed;
  log: Log;
  audit: Audit;
  settings: SettingsStore;
  restore: Restore;
  runtime: CodexRuntime;
  signInFile: string;
}

export function openAccount({ db, feed, log, audit, settings, restore, runtime, signInFile }: Needs) {
  const api = new CodexAccountApi(runtime);
  const isSignInDamaged = () => isTornJson(signInFile);
  if (isSignInDamaged()) log.error({ code: 'sign_in_damaged' }, `${signInFile} is damaged. Sign in again.`);
  const account = new ChatGptAccount(api, feed, restore, isSignInDamaged);
  const models = new Models(api, feed);
  const budget = new Budget(db, account, settings);
  const providerTools = new ProviderTools(api, feed);
  const signInAudit = new SignInAudit(db, audit);
  feed.on('account.changed', () => signInAudit.observe(account.current));
  const routes = (server: Server) => accountRoutes(server, { feed, account, models, budget, signInAudit });
  return { account, models, budget, providerTools, routes };
}
