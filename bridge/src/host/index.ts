import type { Audit } from '../audit/audit.ts';
import type { Chats } from '../chats/chats.ts';
import type { Transcript } from '../chats/transcript/transcript.ts';
import type { Feed } from '../events/feed.ts';
import type { Feature } from '../feature/feature.ts';
import type { Approvals } from '../gate/approvals.ts';
import type { Database } from '../store/database.ts';
import { HOST_WORDS } from './audit-words.ts';
import type { FindSchedule } from './host.ts';
import { openHost } from './host.ts';
import { hostRoutes } from './routes.ts';
import { hostSchema } from './store.ts';

const ADVICE = `The tool host_command runs on the machine that hosts Home Assistant. Your other commands run in a sandbox, \
which is a different system. Never use one in place of the other: if the host refuses, say so and stop.`;

interface Needs {
  db: Database;
  feed: Feed;
  audit: Audit;
  chats: Chats;
  transcript: Transcript;
  approvals: Approvals;
  findSchedule: FindSchedule;
}

export const hostFeature: Feature<Needs> = {
  schemas: [hostSchema],
  auditWords: HOST_WORDS,
  async open({ db, feed, audit, chats, transcript, approvals, findSchedule }) {
    const host = await openHost({ db, feed, audit, chats, transcript, approvals, findSchedule });
    const { access, selections } = host;
    return {
      routes: [(server) => hostRoutes(server, { feed, host })],
      tools: [{ tools: (turn) => (!turn || selections.isAdmitted(turn) ? host.tools() : []) }],
      holds: [access.hold],
      turnChecks: [(turn) => selections.admit(turn)],
      instructions: [
        { name: 'The advice on host access', read: (turn) => (selections.isAdmitted(turn) ? ADVICE : '') },
      ],
      options: [{ name: 'host', unavailable: () => access.unavailable }],
    };
  },
};
