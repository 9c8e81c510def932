import type { InstructionSource } from '../chats/turn-context.ts';
import type { Feed } from '../events/feed.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Grants } from '../gate/grants.ts';
import { Findings } from '../home/check/findings.ts';
import { insightTools } from '../home/check/provider.ts';
import { defineHomeGrants } from '../home/control/consent.ts';
import { controlTools } from '../home/control/tool.ts';
import { HomeFiles } from '../home/model/home-files.ts';
import { offerReading } from '../home/read/provider.ts';
import { Home } from '../link/home.ts';
import type { Database } from '../store/database.ts';
import type { Quota } from '../workspaces/quota.ts';
import { type ChangeParts, wireHomeChanges } from './home-changes.ts';

interface Parts extends ChangeParts {
  db: Database;
  feed: Feed;
  instructionSources: InstructionSource[];
  quota: Quota;
  grants: Grants;
  catalogue: Catalogue;
}

/** Wires the link to the home, and the tools that use it. Routes may call what this returns. */
export function wireHome(parts: Parts) {
  const home = new Home(parts.feed);
  const files = new HomeFiles(home);
  parts.instructionSources.push(offerReading({ ...parts, home }));
  const findings = new Findings(parts.db, { home, files });
  parts.catalogue.register(insightTools({ home, files }, findings));
  defineHomeGrants(parts.grants);
  parts.catalogue.register(controlTools(home));
  const homeChanges = wireHomeChanges(parts, home, files);
  return { homeChanges, findings, home };
}
