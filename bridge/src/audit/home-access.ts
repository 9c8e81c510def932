import type { HomeStatus } from '../contract/home.ts';
import type { Database } from '../store/database.ts';
import type { AuditAction } from './actions.ts';
import type { Audit } from './audit.ts';
import { LastSeen } from './last-seen.ts';

type Terms = Pick<HomeStatus, 'access' | 'app_logs' | 'assist'>;

const CLOSED: Terms = { access: 'off', app_logs: [], assist: [] };
const LEVELS = {
  off: 'Nothing',
  read: 'Look, but change nothing',
  change: 'Look, and control or change with approval',
};
/** Home Assistant does not tell an integration who changed its options. */
const actor = { id: null, name: 'Home Assistant', attended: false };

const described = ({ name, control }: Terms['assist'][number]) =>
  `${name}, ${control ? 'controlling what is exposed to Assist' : 'with no tools'}`;

const lastTerms = (db: Database) => new LastSeen<Terms>(db, 'home');

/** What the integration last allowed, also before a restart. */
export const lastHomeAccess = (db: Database) => (lastTerms(db).state ?? CLOSED).access;

/** Gives a listener that audits what is given and ended in the integration's settings. */
export function auditHomeAccess(db: Database, audit: Audit): (status: HomeStatus) => void {
  const seen = lastTerms(db);
  const note = (action: AuditAction, subject: string) => audit.note({ actor, action, subject });
  return ({ connected, access, app_logs, assist }) => {
    if (!connected) return;
    const before = seen.swap({ access, app_logs, assist }) ?? CLOSED;
    if (access !== before.access) note('access.home', LEVELS[access]);
    for (const slug of app_logs) if (!before.app_logs.includes(slug)) note('access.log_add', slug);
    for (const slug of before.app_logs) if (!app_logs.includes(slug)) note('access.log_remove', slug);
    for (const agent of assist) {
      const earlier = before.assist.find(({ id }) => id === agent.id);
      if (!earlier) note('access.assist_add', described(agent));
      else if (earlier.control !== agent.control) note('access.assist_change', described(agent));
    }
    for (const { id, name } of before.assist) {
      if (!assist.some((agent) => agent.id === id)) note('access.assist_remove', name);
    }
  };
}
