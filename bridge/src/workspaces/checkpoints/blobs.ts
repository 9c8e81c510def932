import { hash as digest } from 'node:crypto';
import { opendirSync, statSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freeBytes } from '../../files/disk.ts';
import type { Database } from '../../store/database.ts';
import type { Entry } from './entry.ts';

/** Copies are a convenience, and must not be what fills the disk. */
const FREE_DISK_FLOOR = 256 * 1024 * 1024;

const UNUSED = `SELECT hash FROM checkpoint_blobs EXCEPT SELECT hash FROM scanned_files
  EXCEPT SELECT old_hash FROM checkpoint_changes EXCEPT SELECT new_hash FROM checkpoint_changes`;

/** Copies of files, named by their content. They are not synced, to spare an SD card, so reading checks them. */
export class Blobs {
  readonly #db: Database;
  readonly #folder: string;

  constructor(db: Database, folder: string) {
    this.#db = db;
    this.#folder = folder;
  }

  get bytes(): number {
    return this.#db.get<{ bytes: number }>('SELECT total(size) AS bytes FROM checkpoint_blobs')?.bytes ?? 0;
  }

  get isEmpty(): boolean {
    using folder = opendirSync(this.#folder);
    return folder.readSync() === null;
  }

  /** Whether putting this back would take a copy that is not here. */
  lacks(entry: Entry | null): boolean {
    return entry?.type === 'skipped' || (entry?.type === 'file' && !(entry.hash && this.has(entry.hash, entry.size)));
  }

  has(hash: string, size: number): boolean {
    return statSync(this.#pathOf(hash), { throwIfNoEntry: false })?.size === size;
  }

  /** Gives the hash, or null if the disk is too full. */
  async put(content: Buffer): Promise<string | null> {
    const hash = digest('sha256', content);
    // The row comes first, so that a crash leaves no file that nothing would sweep.
    this.#db.run('INSERT OR IGNORE INTO checkpoint_blobs VALUES (:hash, :size)', { hash, size: content.length });
    if (this.has(hash, content.length)) return hash;
    if (freeBytes(this.#folder) - content.length < FREE_DISK_FLOOR) return null;
    await writeFile(this.#pathOf(hash), content, { mode: 0o600 });
    return hash;
  }

  /** A damaged copy is dropped, and counts as not kept from then on. */
  async read(hash: string): Promise<Buffer | undefined> {
    const content = await readFile(this.#pathOf(hash)).catch((error) => {
      if (error.code !== 'ENOENT') throw error;
    });
    if (content && digest('sha256', content) === hash) return content;
    await rm(this.#pathOf(hash), { force: true });
    return undefined;
  }

  async sweep(): Promise<void> {
    for (const { hash } of this.#db.all<{ hash: string }>(UNUSED)) {
      await rm(this.#pathOf(hash), { force: true });
      this.#db.run('DELETE FROM checkpoint_blobs WHERE hash = :hash', { hash });
    }
  }

  #pathOf(hash: string): string {
    if (!/^[0-9a-f]{64}$/.test(hash)) throw new Error('A stored checkpoint names no hash');
    return join(this.#folder, hash);
  }
}
