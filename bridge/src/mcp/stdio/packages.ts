// The bundled packages, as script/build_mcp_packages.py wrote them.
import { createHash, hash } from 'node:crypto';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as z from 'zod';
import { McpPackage } from '../../contract/mcp-packages.ts';
import { Refusal } from '../../contract/refusal.ts';
import { requireRootOnly } from '../../sandbox/start-record.ts';
import { type Launch, MIB } from '../../workers/kind.ts';
import { STDIO } from '../../workers/kinds/stdio.ts';

const FILES_AT_ONCE = 16;
const SMALL_BYTES = 256 * 1024;
const { memoryBytes, scratchBytes, lifetimeMs } = STDIO.limits;
const GRANTS = { memory_mb: memoryBytes / MIB, scratch_mb: scratchBytes / MIB, minutes: lifetimeMs / 60_000 };

const Manifest = z.object({
  version: z.literal(1),
  python: z.object({ home: z.string(), program: z.string() }),
  revisions: z.array(McpPackage.omit({ command: true, grants: true }).extend({ arguments: z.array(z.string()) })),
});

type Program = Pick<Launch, 'command' | 'programFiles'>;

/** The Supervisor starts an App in the house's zone. The link knows it too, but not yet at start-up. */
function timeZone(): string {
  const { timeZone: name = '' } = new Intl.DateTimeFormat().resolvedOptions();
  return name.includes('/') && name !== 'Etc/Unknown' ? name : 'UTC';
}

const notBundled = () =>
  new Refusal(
    409,
    'mcp_package_not_bundled',
    'This version of the package does not come with this Codex Bridge. Choose another under Extensions.',
  );

export class Packages {
  /** Set when there is no manifest that can be trusted. */
  readonly damage: Refusal | undefined;
  readonly #folder: string;
  readonly #checkOwner: (path: string) => void;
  readonly #bundled: McpPackage[] = [];
  readonly #pythonFiles: Record<string, string> = {};

  /** In the App, everything in `folder` has to be root's alone. */
  constructor(folder: string, inApp: boolean) {
    this.#folder = folder;
    this.#checkOwner = inApp ? requireRootOnly : () => {};
    try {
      const file = join(folder, 'manifest.json');
      for (const path of [dirname(folder), folder, file]) this.#checkOwner(path);
      const { python, revisions } = Manifest.parse(JSON.parse(readFileSync(file, 'utf8')));
      // Every worker sees /usr.
      const home = join(python.home, '/').startsWith('/usr/') ? python.home : '/python';
      if (home !== python.home) this.#pythonFiles[home] = python.home;
      // These flags keep out every library but Python's own and the package's.
      const start = [join(home, python.program), '-I', '-S', '-B', '/package'];
      this.#bundled = revisions.map(({ arguments: fixed, ...rest }) => ({
        ...rest,
        command: [...start, ...fixed.map((word) => (word === '{time_zone}' ? timeZone() : word))],
        grants: GRANTS,
      }));
    } catch {
      const advice = inApp ? 'Reinstall the App.' : 'Run script/setup, or name their folder with --mcp-packages.';
      this.damage = new Refusal(503, 'mcp_packages_missing', `The bundled MCP packages cannot be read. ${advice}`);
    }
  }

  /** Each package's revisions are in order, oldest first. */
  list(): McpPackage[] {
    return this.#bundled;
  }

  find(revision: string | undefined): McpPackage | undefined {
    return this.#bundled.find((each) => each.revision === revision);
  }

  get(revision: string): McpPackage {
    const found = this.find(revision);
    if (!found) throw this.damage ?? notBundled();
    return found;
  }

  /** The only way to a package's program. It reads every byte again, each time. */
  async verified(revision: string): Promise<Program> {
    const bundled = this.get(revision);
    const folder = join(this.#folder, revision);
    if (!(await this.#isIntact(folder, bundled.files_digest).catch(() => false))) {
      const message = `The files of ${bundled.name} are not the approved ones, so it will not run. Reinstall Codex Bridge.`;
      throw new Refusal(500, 'mcp_package_changed', message);
    }
    return { command: bundled.command, programFiles: { ...this.#pythonFiles, '/package': folder } };
  }

  async #isIntact(folder: string, filesDigest: string): Promise<boolean> {
    const list = await readFile(`${folder}.sha256`, 'utf8');
    if (hash('sha256', list) !== filesDigest) return false;
    const expected = new Set(list.trimEnd().split('\n'));
    this.#checkOwner(folder);
    const entries = await readdir(folder, { recursive: true, withFileTypes: true });
    for (const [index, entry] of entries.entries()) {
      if (index % FILES_AT_ONCE === 0) await setImmediate();
      const path = join(entry.parentPath, entry.name);
      this.#checkOwner(path);
      if (entry.isDirectory()) continue;
      // An added file or link could be imported in place of an approved one.
      if (!entry.isFile() || !expected.delete(`${await digestOf(path)}  ${relative(folder, path)}`)) return false;
    }
    return expected.size === 0;
  }
}

/** Nearly all files are small, and reading those through the thread pool would cost more than hashing them. */
async function digestOf(path: string): Promise<string> {
  if (statSync(path).size < SMALL_BYTES) return hash('sha256', readFileSync(path));
  const digest = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: SMALL_BYTES })) digest.update(chunk);
  return digest.digest('hex');
}
