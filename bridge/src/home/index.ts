import type { Audit } from '../audit/audit.ts';
import { auditHomeAccess, lastHomeAccess } from '../audit/home-access.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { Feature } from '../feature/feature.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Home } from '../link/home.ts';
import type { Database } from '../store/database.ts';
import type { Quota } from '../workspaces/quota.ts';
import { HOME_WORDS } from './audit-words.ts';
import { awaitHome } from './awaited.ts';
import { Batches } from './change/batches.ts';
import { type ChatParts, Conversations } from './change/conversations.ts';
import { Mover } from './change/mover.ts';
import { proposalNews } from './change/news.ts';
import { Outcomes } from './change/outcomes.ts';
import { Proposals } from './change/proposals.ts';
import { changeProvider } from './change/provider.ts';
import { homeChangesSchema, Records } from './change/records.ts';
import { homeChangeRoutes } from './change/routes.ts';
import { Sequels } from './change/sequels.ts';
import { HomeUndoer } from './change/undo.ts';
import { Findings, findingsSchema } from './check/findings.ts';
import { insightTools } from './check/provider.ts';
import { findingRoutes } from './check/routes.ts';
import { CONTROL_GRANTS } from './control/consent.ts';
import { controlTools } from './control/tool.ts';
import { HomeFiles } from './model/home-files.ts';
import { READ_GRANTS } from './read/consented.ts';
import { reading } from './read/provider.ts';
import { homeEntityRoutes } from './read/routes.ts';
import { rehearsalRoutes } from './rehearse/routes.ts';
import { rehearsalTools } from './rehearse/tool.ts';

interface Needs extends ChatParts {
  db: Database;
  feed: Feed;
  log: Log;
  audit: Audit;
  home: Home;
  catalogue: Catalogue;
  quota: Quota;
}

export const homeFeature: Feature<Needs> = {
  schemas: [homeChangesSchema, findingsSchema],
  auditWords: HOME_WORDS,
  open(needs) {
    const { db, feed, log, audit, home, catalogue, quota } = needs;
    const files = new HomeFiles(home);
    const { tools, briefing } = reading({ home, catalogue, quota });
    const findings = new Findings(db, { home, files });

    const records = new Records(db, feed);
    const mover = new Mover({ home, files });
    const batches = new Batches({ records, mover, audit, log });
    const conversations = new Conversations(needs);
    const sequels = new Sequels({ records, conversations, home, audit, log });
    const proposals = new Proposals({ records, batches, mover, sequels, conversations, home, audit });
    const undoer = new HomeUndoer({ records, batches, mover, home, files, audit });
    const outcomes = new Outcomes({ records, mover, undoer, home, log });
    home.onStatus(({ connected, access }) => connected && access === 'change' && batches.recover());
    home.onStatus(auditHomeAccess(db, audit));

    return {
      routes: [
        (server) => homeEntityRoutes(server, home),
        (server) => findingRoutes(server, { feed, findings }),
        (server) => rehearsalRoutes(server, home),
        (server) => homeChangeRoutes(server, { feed, records, proposals, outcomes, undoer }),
      ],
      tools: [
        tools,
        insightTools({ home, files }, findings, async (entityId, config) =>
          (await import('./rehearse/triggered.ts')).triggeredLastWeek(home, entityId, config),
        ),
        rehearsalTools({ home, files }),
        controlTools(home),
        changeProvider({ home, files, proposals, kept: records.kept, conversations, catalogue }),
      ],
      grantKinds: [...READ_GRANTS, ...CONTROL_GRANTS],
      storedApprovals: [
        {
          list: () => proposals.approvals(),
          has: (id) => records.has(id),
          decide: (id, decision, actor) => proposals.decide(id, decision, actor),
        },
      ],
      inbox: [proposals, outcomes],
      holds: [
        {
          ...batches.hold,
          suspend() {
            sequels.abandon();
            batches.hold.suspend();
          },
        },
      ],
      turnChecks: [awaitHome(home, () => lastHomeAccess(db) !== 'off')],
      instructions: [briefing, proposalNews(records)],
      start() {
        // A batch that a fault interrupted comes to rest later.
        feed.on('home_change.changed', () => sequels.settle());
        sequels.settle();
        return undefined;
      },
      close: outcomes.watch(),
    };
  },
};
