// A restore, or a file copied in from outside, leaves other owners behind. Paths are bytes, as names need not be UTF-8.
import { chmodSync, lchownSync, lstatSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { Refusal } from '../contract/refusal.ts';

const ROOT = 0;
const OTHERS_MAY_ENTER = 0o001;
const SLASH = Buffer.from('/');
/** What a command can bring about in its workspace. None of it may keep the App from starting. */
const OUT_OF_REACH = ['EACCES', 'ENAMETOOLONG', 'ENOENT'];

function withinReach<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!OUT_OF_REACH.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

const entriesOf = (folder: Buffer) =>
  withinReach(() => readdirSync(folder, 'buffer'))?.map((name) => Buffer.concat([folder, SLASH, name])) ?? [];

function hasOtherOwners(path: Buffer, id: number): boolean {
  const stats = withinReach(() => lstatSync(path));
  if (!stats) return false;
  return stats.uid !== id || (stats.isDirectory() && entriesOf(path).some((entry) => hasOtherOwners(entry, id)));
}

function handOver(path: Buffer, id: number): void {
  const stats = withinReach(() => lstatSync(path));
  if (stats?.isDirectory()) {
    // Under AppArmor root may change owners, but enters only folders of its own.
    lchownSync(path, ROOT, ROOT);
    for (const entry of entriesOf(path)) handOver(entry, id);
  }
  if (stats && (stats.isDirectory() || stats.uid !== id)) lchownSync(path, id, id);
}

function asUser<T>(id: number, work: () => T): T {
  process.seteuid?.(id);
  try {
    return work();
  } finally {
    process.seteuid?.(ROOT);
  }
}

/** The Supervisor's hooks and a shell in the App run as root, whose files the Bridge could not use. */
export function actAsOwnerOf(folder: string): void {
  const owner = statSync(folder);
  if (process.getuid?.() === ROOT && owner.uid !== ROOT) {
    process.setgid?.(owner.gid);
    process.setuid?.(owner.uid);
  }
  process.umask(0o077);
}

/** Lets root make folders in a volume, and the App's user reach them. */
export function claimVolume(volume: string): void {
  const { uid, mode } = lstatSync(volume);
  if (uid !== ROOT) lchownSync(volume, ROOT, ROOT);
  if (!(mode & OTHERS_MAY_ENTER)) chmodSync(volume, mode | OTHERS_MAY_ENTER);
}

/** Makes `folder` and gives all of it to user and group `id`. It follows no link, and writes nothing if all is well. */
export function repairOwnership(folder: string, id: number): void {
  claimVolume(dirname(folder));
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats) mkdirSync(folder, 0o700);
  else if (!stats.isDirectory()) {
    throw new Refusal(500, 'not_a_folder', `${folder} is a link or a file. Move it away, or put a folder there.`);
  }
  const path = Buffer.from(folder);
  if (asUser(id, () => hasOtherOwners(path, id))) handOver(path, id);
}
