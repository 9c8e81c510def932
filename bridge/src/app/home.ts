import type { InstructionSource } from '../chats/turn-context.ts';
import type { Feed } from '../events/feed.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Grants } from '../gate/grants.ts';
import { Home } from '../link/home.ts';
import type { Database } from '../store/database.ts';
import { defineHomeGrants } from '../tools/home/control/consent.ts';
import { controlTools } from '../tools/home/control/tool.ts';
import { Findings } from '../tools/home/insight/findings.ts';
import { insightTools } from '../tools/home/insight/provider.ts';
import { offerReading } from '../tools/home/read/provider.ts';
import { HomeFiles } from '../tools/home/yaml/home-files.ts';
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
