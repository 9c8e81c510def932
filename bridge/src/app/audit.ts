import type { ChatGptAccount } from '../account/account.ts';
import type { AuditLog } from '../audit/audit-log.ts';
import { auditHomeAccess } from '../audit/home-access.ts';
import { SignInAudit } from '../audit/sign-ins.ts';
import type { Feed } from '../events/feed.ts';
import type { Home } from '../link/home.ts';
import type { Database } from '../store/database.ts';

interface Parts {
  db: Database;
  feed: Feed;
  audit: AuditLog;
  account: ChatGptAccount;
  home: Home;
}

/** Announces new entries, and audits the consent that is kept outside the Bridge. */
export function wireAudit({ db, feed, audit, account, home }: Parts) {
  audit.onAppended = () => feed.publish({ type: 'audit.appended' });
  home.onStatus(auditHomeAccess(db, audit));
  const signInAudit = new SignInAudit(db, audit);
  feed.on('account.changed', () => signInAudit.observe(account.current));
  return { signInAudit };
}
