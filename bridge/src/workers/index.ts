// Loads the worker boundary only when a kind of worker is switched on.

import { dirname } from 'node:path';
import type { Audit } from '../audit/audit.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { AppStart } from '../sandbox/start-record.ts';
import type { Server } from '../server/server.ts';
import type { Paths } from '../settings/paths.ts';
import { APP } from '../settings/paths.ts';
import type { WorkerKind } from './kind.ts';
import { workerRoutes } from './routes.ts';

interface Needs {
  feed: Feed;
  log: Log;
  audit: Audit;
  paths: Paths;
  appStart: AppStart | undefined;
  workerKinds(): Promise<WorkerKind[]>;
}

/** What the App's entry point proves as root, each with the rights of `user`. */
export function workerProofs(kinds: WorkerKind[], user: number) {
  const site = { inApp: true, user, privateFolders: [dirname(APP.data), dirname(APP.workspaces)] };
  const prove = (kind: WorkerKind) => async () => (await import('./proof.ts')).proveWorker({ site }, kind);
  return Object.fromEntries(kinds.map((kind) => [kind.name, prove(kind)]));
}

export const workersFeature = {
  async open({ feed, log, audit, paths, appStart, workerKinds }: Needs) {
    const kinds = await workerKinds();
    const site = { inApp: !!appStart, privateFolders: [paths.data, paths.workspaces] };
    const onChange = () => feed.publish({ type: 'workers.changed' });
    const workers =
      kinds.length > 0
        ? new (await import('./workers.ts')).Workers({ site, appStart, log, onChange }, kinds)
        : undefined;
    return {
      gives: { workers },
      routes: [(server: Server) => workerRoutes(server, { workers, audit })],
      close: () => workers?.close(),
    };
  },
};
