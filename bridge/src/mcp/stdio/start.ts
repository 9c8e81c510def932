// The root of everything that loads only while stdio packages are on.
import { join } from 'node:path';
import type { AppStart } from '../../sandbox/start-record.ts';
import { APP } from '../../settings/paths.ts';
import type { Workers } from '../../workers/workers.ts';
import { Packages } from './packages.ts';
import { type RevisionParts, Revisions } from './revisions.ts';
import { connectToPackage } from './transport.ts';

/** Where script/setup puts them, as seen from the bundle. */
const IN_CHECKOUT = join(import.meta.dirname, '../.tools/mcp-packages');

export interface PackagesPlace {
  appStart: AppStart | undefined;
  /** From `serve --mcp-packages`. */
  packagesFolder: string | undefined;
}

export function openStdio({ appStart, packagesFolder = IN_CHECKOUT }: PackagesPlace, workers: Workers) {
  const packages = new Packages(appStart ? APP.mcpPackages : packagesFolder, !!appStart);
  return {
    packages,
    unavailable: async () => packages.damage ?? (await workers.unavailable('stdio')),
    connect: (revision: string) => connectToPackage({ packages, workers }, revision),
    revisions: ({ feed, audit, registry, relay, servers }: Omit<RevisionParts, 'packages'>) =>
      new Revisions({ feed, audit, registry, relay, servers, packages }),
  };
}
