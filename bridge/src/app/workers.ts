// Loads the worker boundary only for the kinds that are switched on.
import { dirname } from 'node:path';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { AppStart } from '../sandbox/start-record.ts';
import { APP, type Paths } from '../settings/paths.ts';
import type { WorkerKind } from '../workers/kind.ts';

type Features = Record<'mcp' | 'stdio_mcp' | 'browser', boolean>;

interface Parts {
  paths: Paths;
  feed: Feed;
  log: Log;
  started: AsyncDisposableStack;
}

async function enabledKinds(features: Features): Promise<WorkerKind[]> {
  const kinds: WorkerKind[] = [];
  if (features.mcp && features.stdio_mcp) kinds.push((await import('../workers/kinds/stdio.ts')).STDIO);
  if (features.browser) kinds.push((await import('../browser/kind.ts')).BROWSER);
  return kinds;
}

/** What the App's entry point proves as root, each with the rights of `user`. */
export async function workerProofs(features: Features, user: number) {
  const site = { inApp: true, user, privateFolders: [dirname(APP.data), dirname(APP.workspaces)] };
  const prove = (kind: WorkerKind) => async () => (await import('../workers/proof.ts')).proveWorker({ site }, kind);
  return Object.fromEntries((await enabledKinds(features)).map((kind) => [kind.name, prove(kind)]));
}

export async function wireWorkers({ paths, feed, log, started }: Parts, features: Features, appStart?: AppStart) {
  const kinds = await enabledKinds(features);
  if (kinds.length === 0) return undefined;
  const { Workers } = await import('../workers/workers.ts');
  const site = { inApp: !!appStart, privateFolders: [paths.data, paths.workspaces] };
  const workers = new Workers(
    { site, appStart, log, onChange: () => feed.publish({ type: 'workers.changed' }) },
    kinds,
  );
  started.defer(() => workers.close());
  return workers;
}
