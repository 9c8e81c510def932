import type { Audit } from '../audit/audit.ts';
import type { InstructionSource } from '../chats/turn-context.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Inbox } from '../gate/inbox.ts';
import { Batches } from '../home/change/batches.ts';
import { Outcomes } from '../home/change/outcomes.ts';
import { Proposals } from '../home/change/proposals.ts';
import { changeProvider } from '../home/change/provider.ts';
import { Records } from '../home/change/records.ts';
import { Mover } from '../home/change/steps.ts';
import { HomeUndoer } from '../home/change/undo.ts';
import type { HomeFiles } from '../home/model/home-files.ts';
import type { Home } from '../link/home.ts';
import type { Database } from '../store/database.ts';
import type { Restore } from '../store/restore.ts';

const MOST_TOLD = 10;

export interface ChangeParts {
  db: Database;
  feed: Feed;
  log: Log;
  audit: Audit;
  inbox: Inbox;
  catalogue: Catalogue;
  restore: Restore;
  instructionSources: InstructionSource[];
  started: AsyncDisposableStack;
}

export function wireHomeChanges(given: ChangeParts, home: Home, files: HomeFiles) {
  const records = new Records(given.db, given.feed);
  const mover = new Mover(home, files);
  const batches = new Batches({ ...given, records, mover });
  const parts = { ...given, home, records, mover, batches };
  const proposals = new Proposals(parts);
  const undoer = new HomeUndoer(parts);
  const outcomes = new Outcomes({ ...parts, undoer });

  given.catalogue.register(changeProvider(home, files, proposals));
  given.inbox.register(proposals);
  given.inbox.register(outcomes);
  given.restore.register(batches.hold);
  given.started.defer(outcomes.watch());
  home.onStatus(({ connected, access }) => connected && access === 'change' && batches.recover());
  given.instructionSources.push({
    name: 'What became of the proposals',
    read({ chatId }) {
      const decided = records.page({ limit: MOST_TOLD }, chatId).items.filter(({ status }) => status !== 'pending');
      const lines = decided.map(({ id, status, problem }) => JSON.stringify({ id, status, why: problem?.message }));
      return lines.length > 0 ? `What became of this chat's proposals to change the home:\n${lines.join('\n')}` : '';
    },
  });
  return { records, proposals, undoer, outcomes };
}
