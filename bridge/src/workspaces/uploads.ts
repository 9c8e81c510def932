import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { appendFile, type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { MAX_UPLOAD_BYTES, type NewUpload, type Placement, type Upload } from '../contract/files.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import { explaining, isPlainName, joinPath, openFile } from '../files/confined.ts';
import { addFile } from '../files/write.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';
import { MIB, type Quota } from './quota.ts';

const KEPT_MS = 24 * 60 * 60 * 1000;
const MAX_WAITING = { count: 500, bytes: 2048 * MIB };

export const uploadsSchema: Schema = {
  feature: 'uploads',
  migrations: [
    `CREATE TABLE uploads (
       id TEXT PRIMARY KEY,
       name TEXT NOT NULL,
       size INTEGER NOT NULL,
       -- Where it went. Kept, so that asking again after a lost answer makes no second copy.
       workspace TEXT,
       path TEXT,
       created_at INTEGER NOT NULL
     ) STRICT;`,
  ],
};

interface Row extends Omit<Upload, 'offset'> {
  workspace: string | null;
  path: string | null;
}

async function digestOf(file: FileHandle): Promise<string> {
  const digest = createHash('sha256');
  for await (const chunk of file.createReadStream()) digest.update(chunk);
  return digest.digest('hex');
}

/** Files on their way in. They wait outside every workspace until they are whole, so they need no chat yet. */
export class Uploads {
  readonly #db: Database;
  readonly #folder: string;
  readonly #quota: Quota;
  readonly #lastStep = new Map<string, Promise<unknown>>();

  constructor(db: Database, folder: string, quota: Quota) {
    this.#db = db;
    this.#folder = folder;
    this.#quota = quota;
    this.#sweep();
  }

  async begin({ name, size }: NewUpload, workspace: string | undefined): Promise<Upload> {
    if (!isPlainName(name) || /\p{Cc}/u.test(name)) {
      throw new Refusal(400, 'invalid_name', 'A file name cannot hold a slash, a backslash or a control character.');
    }
    if (size > MAX_UPLOAD_BYTES) {
      throw new Refusal(413, 'file_too_large', `A file can be ${MAX_UPLOAD_BYTES / MIB} MB at most.`);
    }
    if (workspace) await this.#quota.checkWorkspace(workspace, size);
    this.#sweep();
    const waiting = this.#db.all<Row>('SELECT size FROM uploads WHERE path IS NULL');
    if (waiting.length >= MAX_WAITING.count || waiting.reduce((sum, row) => sum + row.size, size) > MAX_WAITING.bytes) {
      throw new Refusal(429, 'too_many_uploads', 'Too many files are waiting. Send or remove some, or try tomorrow.');
    }
    this.#quota.checkDisk(this.#folder, size);
    const upload = { id: randomUUID(), name: name.normalize(), size };
    writeFileSync(this.#fileOf(upload.id), '', { mode: 0o600 });
    const sql = 'INSERT INTO uploads (id, name, size, created_at) VALUES (:id, :name, :size, :now)';
    this.#db.run(sql, { ...upload, now: Date.now() });
    return { ...upload, offset: 0 };
  }

  /** The file's own length is the record of progress, so a restart cannot set the two apart. */
  get(id: string): Upload {
    const { name, size, path } = this.#row(id);
    const offset = path ? size : (statSync(this.#fileOf(id), { throwIfNoEntry: false })?.size ?? 0);
    return { id, name, size, offset };
  }

  append(id: string, offset: number, chunk: Uint8Array): Promise<Upload> {
    return this.#inOrder(id, async () => {
      const upload = this.get(id);
      if (offset !== upload.offset) {
        throw new Refusal(409, 'offset_mismatch', `This upload carries on at byte ${upload.offset}.`);
      }
      if (offset + chunk.length > upload.size)
        throw new Refusal(413, 'too_large', 'The file is longer than announced.');
      this.#quota.checkDisk(this.#folder, chunk.length);
      await explaining(upload.name, () => appendFile(this.#fileOf(id), chunk, { mode: 0o600 }));
      return this.get(id);
    });
  }

  /** Moves a whole upload into a workspace, and gives its path there. After a refusal it still waits. */
  place(workspace: string, { upload_id: id, folder }: Placement): Promise<string> {
    return this.#inOrder(id, async () => {
      const row = this.#row(id);
      if (row.path && row.workspace === workspace) return row.path;
      if (row.path) throw new Refusal(409, 'upload_used', `${row.name} went to another chat. Attach it again.`);
      if (this.get(id).offset < row.size)
        throw new Refusal(409, 'upload_incomplete', `${row.name} has not all arrived.`);
      await this.#quota.checkWorkspace(workspace, row.size);
      // A workspace with no path marks a try that may have got anywhere.
      this.#db.run('UPDATE uploads SET workspace = :workspace WHERE id = :id', { id, workspace });
      const isLeftOver = async (path: string) => row.workspace === workspace && this.#isCopy(row, workspace, path);
      await using file = await open(this.#fileOf(id));
      const path = await addFile(workspace, joinPath(folder, row.name), file.createReadStream(), { id, isLeftOver });
      this.#db.run('UPDATE uploads SET path = :path WHERE id = :id', { id, path });
      rmSync(this.#fileOf(id), { force: true });
      return path;
    });
  }

  cancel(id: string): Promise<void> {
    return this.#inOrder(id, async () => {
      this.#db.run('DELETE FROM uploads WHERE id = :id', { id: this.#row(id).id });
      rmSync(this.#fileOf(id), { force: true });
    });
  }

  /** An empty file counts too, since that is how a name is claimed. */
  async #isCopy({ id, size }: Row, workspace: string, path: string): Promise<boolean> {
    await using found = await openFile(workspace, path).catch(() => undefined);
    const foundSize = (await found?.stat())?.size;
    if (!found || foundSize !== size) return foundSize === 0;
    await using upload = await open(this.#fileOf(id));
    return (await digestOf(found)) === (await digestOf(upload));
  }

  #row(id: string): Row {
    const row = this.#db.get<Row>('SELECT * FROM uploads WHERE id = :id', { id });
    if (!row) throw notFound('upload');
    return row;
  }

  #fileOf(id: string): string {
    return join(this.#folder, id);
  }

  /** A client that gave up waiting sends again while its first request is still at work. */
  #inOrder<T>(id: string, work: () => Promise<T>): Promise<T> {
    const step = (this.#lastStep.get(id) ?? Promise.resolve()).then(work, work);
    this.#lastStep.set(id, step);
    return step.finally(() => this.#lastStep.get(id) === step && this.#lastStep.delete(id));
  }

  #sweep(): void {
    this.#db.run('DELETE FROM uploads WHERE created_at < :oldest', { oldest: Date.now() - KEPT_MS });
    const waiting = new Set(this.#db.all<Row>('SELECT id FROM uploads WHERE path IS NULL').map(({ id }) => id));
    for (const id of readdirSync(this.#folder)) if (!waiting.has(id)) rmSync(this.#fileOf(id), { force: true });
  }
}
