import { execFile } from 'node:child_process';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { SYSTEM_PATH } from '../../codex/configuration.ts';
import { Refusal } from '../../contract/refusal.ts';
import { MIB } from '../../workspaces/quota.ts';

export const MAX_DOWNLOAD_BYTES = 100 * MIB;
export const OBJECT_ID = /^[\da-f]{40}$/;
const GIT = {
  encoding: 'buffer',
  maxBuffer: 32 * MIB,
  timeout: 300_000,
  // The allocation limit stops a small download that unpacks to a huge object.
  env: { PATH: SYSTEM_PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null', GIT_ALLOC_LIMIT: '128m' },
} as const;

export interface TreeEntry {
  path: string;
  id: string;
  size: number;
  kind: 'file' | 'folder' | 'other';
  executable: boolean;
}

async function git(folder: string, args: string[], input: AsyncIterable<Buffer> | string[] = []): Promise<Buffer> {
  const running = promisify(execFile)('git', [`--git-dir=${folder}`, ...args], GIT);
  const { stdin } = running.child;
  const [fed, ran] = await Promise.allSettled([stdin && pipeline(Readable.from(input), stdin), running]);
  if (fed.status === 'rejected' && fed.reason instanceof Refusal) throw fed.reason;
  if (ran.status === 'fulfilled') return ran.value.stdout;
  if (ran.reason.code === 'ENOENT') throw new Refusal(500, 'git_missing', 'Marketplaces need Git. Install it first.');
  const message = 'The copy of the repository is damaged or too large. Add or upgrade the marketplace again.';
  throw new Refusal(502, 'repository_unreadable', message, { cause: ran.reason });
}

/** One commit in a bare repository. Nothing is ever checked out, so none of its links, filters or hooks can act. */
export class Repository {
  readonly #folder: string;
  readonly head: string;

  constructor(folder: string, head: string) {
    this.#folder = folder;
    this.head = head;
  }

  static async store(folder: string, head: string, pack: AsyncIterable<Buffer>): Promise<Repository> {
    await git(folder, ['init', '--bare', '--template=']);
    await git(folder, ['index-pack', '--stdin', '--threads=1'], pack);
    return new Repository(folder, head);
  }

  /** Everything below `folder`, by its path from there. */
  async entries(folder = ''): Promise<Map<string, TreeEntry>> {
    const listing = await git(this.#folder, ['ls-tree', '-rtlz', `${this.head}:${folder}`]);
    const entries = new Map<string, TreeEntry>();
    for (const [, mode = '', id = '', size, path = ''] of String(listing).matchAll(
      /(\d+) \w+ (\w+) +(\S+)\t(.*?)\0/gs,
    )) {
      const kind = mode.startsWith('100') ? 'file' : mode === '040000' ? 'folder' : 'other';
      entries.set(path, { path, id, kind, size: Number(size) || 0, executable: mode === '100755' });
    }
    return entries;
  }

  async withContents(files: TreeEntry[]): Promise<(TreeEntry & { content: Buffer })[]> {
    const ids = files.map(({ id }) => `${id}\n`).join('');
    const output = await git(this.#folder, ['cat-file', '--batch'], [ids]);
    let end = -1;
    return files.map((file) => {
      const start = output.indexOf('\n', end + 1) + 1;
      end = start + file.size;
      return { ...file, content: output.subarray(start, end) };
    });
  }
}
