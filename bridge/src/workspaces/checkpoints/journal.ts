import type { Database } from '../../store/database.ts';
import type { Blobs } from './blobs.ts';
import { type Change, foldersAbove, hashOf, isSame, isUnseen, type Snapshot } from './entry.ts';
import { nextToMakeRoom, surplusTurns } from './retention.ts';
import { scan } from './scan.ts';

const MIB = 1024 * 1024;
export const LIMITS = {
  entries: 10_000,
  fileBytes: 8 * MIB,
  workspaceBytes: 128 * MIB,
  totalBytes: 512 * MIB,
  checkpoints: 200,
};

export interface Checkpoint {
  turn_id: string;
  chat_id: string;
  folder: string;
  open: number;
  shared: number;
  unattended: number;
  item_id: string | null;
  created_at: string;
}

/** `begun` says that an undo or a redo has set out to move it, and has not finished. */
export type RecordedChange = Change & { undone: boolean; begun: boolean };

interface Parts {
  db: Database;
  blobs: Blobs;
  rootOf(folder: string): string;
  limits: typeof LIMITS;
}

/**
 * What each turn changed. There is one stored picture of a workspace, and an open checkpoint collects the differences
 * that scans find, so writes grow with the change and not with the workspace. Callers take turns.
 */
export class Journal {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Scans the workspace, and gives it as it is now. What differs at, in or above the paths `byHand` is no turn's doing. */
  async refresh(folder: string, byHand: string[] = []): Promise<Snapshot> {
    const { db, blobs, rootOf, limits } = this.#parts;
    const sql = 'SELECT path, entry FROM scanned_files WHERE folder = :folder';
    const rows = db.all<{ path: string; entry: string }>(sql, { folder });
    const last: Snapshot = new Map(rows.map(({ path, entry }) => [path, JSON.parse(entry)]));
    const now = await scan(rootOf(folder), last, blobs, limits);
    db.transaction(() => {
      for (const path of new Set([...last.keys(), ...now.keys()])) {
        const change = { path, before: last.get(path) ?? null, after: now.get(path) ?? null };
        if (JSON.stringify(change.before) === JSON.stringify(change.after)) continue;
        this.#remember(folder, change);
        if (byHand.some((own) => own === path || own.startsWith(`${path}/`) || path.startsWith(`${own}/`))) continue;
        // The contents of a folder that was or is skipped have not come or gone; they were only out of sight.
        if (!isSame(change.before, change.after) && !isUnseen(last, path) && !isUnseen(now, path)) {
          this.#collect(folder, change);
        }
      }
    });
    return now;
  }

  async open(turn: Pick<Checkpoint, 'turn_id' | 'chat_id' | 'folder' | 'unattended'>): Promise<Snapshot> {
    const { db } = this.#parts;
    const snapshot = await this.refresh(turn.folder);
    db.transaction(() => {
      const others = db.run('UPDATE checkpoints SET shared = 1 WHERE open AND folder = :folder', turn);
      db.run(
        `INSERT INTO checkpoints (turn_id, chat_id, folder, unattended, shared, created_at)
         VALUES (:turn_id, :chat_id, :folder, :unattended, :shared, :now)`,
        { ...turn, shared: Math.min(others, 1), now: new Date().toISOString() },
      );
    });
    return snapshot;
  }

  /** Keeps the checkpoint if anything changed. `announce` then gives the id of the item that shows it. */
  async close({ turn_id, folder }: Checkpoint, announce: () => string): Promise<void> {
    const { db } = this.#parts;
    await this.refresh(folder);
    db.transaction(() => {
      const changes = this.changesOf(turn_id);
      const reverted = changes.filter(({ before, after }) => isSame(before, after));
      if (reverted.length === changes.length) return this.drop(turn_id);
      for (const { path } of reverted) {
        db.run('DELETE FROM checkpoint_changes WHERE turn_id = :turn_id AND path = :path', { turn_id, path });
      }
      const sql = 'UPDATE checkpoints SET open = 0, item_id = :item WHERE turn_id = :turn_id';
      db.run(sql, { turn_id, item: announce() });
    });
  }

  drop(turn_id: string): void {
    this.#parts.db.run('DELETE FROM checkpoints WHERE turn_id = :turn_id', { turn_id });
  }

  get(turn_id: string): Checkpoint | undefined {
    return this.#parts.db.get('SELECT * FROM checkpoints WHERE turn_id = :turn_id', { turn_id });
  }

  stillOpen(): Checkpoint[] {
    return this.#parts.db.all('SELECT * FROM checkpoints WHERE open ORDER BY position');
  }

  closed(): Checkpoint[] {
    return this.#parts.db.all('SELECT * FROM checkpoints WHERE NOT open');
  }

  /** Newest first. */
  ofChat(chat: string): Checkpoint[] {
    const sql = 'SELECT * FROM checkpoints WHERE chat_id = :chat AND NOT open ORDER BY position DESC';
    return this.#parts.db.all(sql, { chat });
  }

  /** A folder comes before what it holds. */
  changesOf(turn_id: string): RecordedChange[] {
    const sql = 'SELECT * FROM checkpoint_changes WHERE turn_id = :turn_id ORDER BY path';
    return this.#parts.db
      .all<{ path: string; old: string; new: string; undone: number; begun: number }>(sql, { turn_id })
      .map((row) => ({
        path: row.path,
        before: JSON.parse(row.old),
        after: JSON.parse(row.new),
        undone: !!row.undone,
        begun: !!row.begun,
      }));
  }

  /** Whether something is left to undo, and none of it has a copy to go back to. */
  isBeyondUndo(turn_id: string): boolean {
    const left = listed(this.changesOf(turn_id)).filter(({ undone }) => !undone);
    return left.length > 0 && left.every(({ before }) => this.#parts.blobs.lacks(before));
  }

  begin(turn_id: string, paths: string[]): void {
    const { db } = this.#parts;
    const sql = 'UPDATE checkpoint_changes SET begun = 1 WHERE turn_id = :turn_id AND path = :path';
    db.transaction(() => {
      for (const path of paths) db.run(sql, { turn_id, path });
    });
  }

  mark(turn_id: string, path: string, undone: boolean): void {
    const sql = 'UPDATE checkpoint_changes SET undone = :undone, begun = 0 WHERE turn_id = :turn_id AND path = :path';
    this.#parts.db.run(sql, { turn_id, path, undone: Number(undone) });
  }

  /** Drops a workspace's picture, which the next scan makes again. An open checkpoint still needs it. */
  forget(folder: string): void {
    const sql = `DELETE FROM scanned_files WHERE folder = :folder
      AND NOT EXISTS (SELECT 1 FROM checkpoints WHERE open AND folder = :folder)`;
    this.#parts.db.run(sql, { folder });
  }

  /**
   * Comes back within the limits: first at the cost of other workspaces' pictures, then of checkpoints. `leaving` is
   * told of each just before it goes.
   */
  async trim(current: string, leaving: (turnId: string) => void): Promise<void> {
    const { db, blobs, limits } = this.#parts;
    const evict = ({ turn_id }: Pick<Checkpoint, 'turn_id'>) =>
      db.transaction(() => {
        leaving(turn_id);
        this.drop(turn_id);
      });
    surplusTurns(db, limits.checkpoints).forEach(evict);
    await blobs.sweep();
    if (blobs.bytes <= limits.totalBytes) return;

    const sql = 'SELECT DISTINCT folder FROM scanned_files WHERE folder != :current';
    for (const { folder } of db.all<{ folder: string }>(sql, { current })) this.forget(folder);
    await blobs.sweep();
    while (blobs.bytes > limits.totalBytes) {
      const next = nextToMakeRoom(db, limits.totalBytes);
      if (!next) return;
      evict(next);
      await blobs.sweep();
    }
  }

  #remember(folder: string, { path, after }: Change): void {
    const sql = after
      ? 'REPLACE INTO scanned_files VALUES (:folder, :path, :entry, :hash)'
      : 'DELETE FROM scanned_files WHERE folder = :folder AND path = :path';
    this.#parts.db.run(sql, { folder, path, entry: JSON.stringify(after), hash: hashOf(after) });
  }

  #collect(folder: string, { path, before, after }: Change): void {
    const sides = { old: JSON.stringify(before), new: JSON.stringify(after) };
    this.#parts.db.run(
      `INSERT INTO checkpoint_changes (turn_id, path, old, new, old_hash, new_hash)
       SELECT turn_id, :path, :old, :new, :old_hash, :new_hash FROM checkpoints WHERE open AND folder = :folder
       ON CONFLICT DO UPDATE SET new = excluded.new, new_hash = excluded.new_hash`,
      { folder, path, ...sides, old_hash: hashOf(before), new_hash: hashOf(after) },
    );
  }
}

/** The changes worth listing: a folder that came or went with its files goes without saying. */
export function listed<T extends Change>(changes: T[]): T[] {
  const parents = new Set(changes.flatMap(({ path }) => foldersAbove(path)));
  const goesWithoutSaying = ({ path, before, after }: Change) =>
    parents.has(path) && !(before && after) && (before ?? after)?.type === 'folder';
  return changes.filter((change) => !goesWithoutSaying(change));
}
