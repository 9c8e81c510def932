import type { Audit } from '../audit/audit.ts';
import type { Approvals } from '../gate/approvals.ts';
import type { Grants } from '../gate/grants.ts';
import { contentChecks } from '../gate/guardian/content-check.ts';
import { Guardian } from '../gate/guardian/guardian.ts';
import { messageCheck } from '../gate/guardian/message-check.ts';
import { Reviewer } from '../gate/guardian/review.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';

interface Parts {
  db: Database;
  settings: SettingsStore;
  audit: Audit;
  approvals: Approvals;
  grants: Grants;
}

export function wireScan(parts: Parts) {
  const guardian = new Guardian(parts);
  return {
    guardian,
    checkMessage: messageCheck({ ...parts, guardian }),
    ...contentChecks({ ...parts, reviewer: new Reviewer(guardian) }),
  };
}
