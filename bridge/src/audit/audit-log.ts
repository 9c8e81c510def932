import { appendFileSync, existsSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import type { Log } from '../contract/log.ts';
import { Refusal } from '../contract/refusal.ts';
import { privateFolder, replacePrivateFile } from '../files/private.ts';
import { redact } from '../secrets/redact.ts';
import type { Database } from '../store/database.ts';
import { StateFiles } from '../store/state-files.ts';
import type { Audit, AuditEvent } from './audit.ts';
import { Segments, seal, unseal, wholeLines } from './chain.ts';
import { type Head, readHead, writeHead } from './head.ts';
import { findDamage } from './verify.ts';

export const ROTATION = { segmentBytes: 256 * 1024, segments: 128 };
const MAX_TEXT = 500;
/** Redaction sees well past the cut, so that the cut cannot leave half a secret unrecognised. */
const MAX_REDACTED = 20_000;

function cleaned(text: string): string {
  const safe = redact(text.slice(0, MAX_REDACTED));
  return safe.length > MAX_TEXT ? `${safe.slice(0, MAX_TEXT).toWellFormed()}…` : safe;
}

const nameOf = (actor: AuditEvent['actor']) => (actor === 'bridge' ? actor : (actor.name ?? actor.id ?? 'token'));

/** Each append holds the database's write lock, so the command line can write beside a running Bridge. */
export class AuditLog implements Audit {
  readonly segments: Segments;
  /** Why the last entry could not be written. */
  writeFailure: string | undefined;
  readonly #onAppended: () => void;
  readonly #snapshot: string;
  readonly #db: Database;
  readonly #log: Pick<Log, 'error'>;
  readonly #rotation: typeof ROTATION;

  constructor(data: string, db: Database, log: Pick<Log, 'error'>, onAppended: () => void, rotation = ROTATION) {
    this.segments = new Segments(data);
    this.#snapshot = new StateFiles(data).snapshot;
    this.#db = db;
    this.#log = log;
    this.#onAppended = onAppended;
    this.#rotation = rotation;
  }

  get newest(): number {
    return readHead(this.#db).seq;
  }

  record(event: AuditEvent): void {
    this.#write((head) => this.#append(head.size < this.#rotation.segmentBytes ? head : rotated(head), event));
  }

  note(event: AuditEvent): void {
    try {
      this.record(event);
    } catch {
      // It is in the Bridge's log, and the checkup reports it.
    }
  }

  damage(): Promise<string | undefined> {
    return findDamage(this.segments, readHead(this.#db));
  }

  /** Records that a person has seen the damage, and verifies from that entry on. The damaged files stay. */
  async acknowledge(actor: AuditEvent['actor']): Promise<void> {
    const subject = await this.damage();
    if (!subject)
      throw new Refusal(409, 'audit_intact', 'The audit log is intact, so there is nothing to acknowledge.');
    this.#write((head) => {
      // Past every file, since a damaged one may be ahead of the head.
      const seq = Math.max(head.seq, ...this.segments.list());
      return this.#append(
        { ...rotated({ ...head, seq }), start: seq + 1 },
        { actor, action: 'audit.acknowledge', subject },
      );
    });
  }

  /** Drops the oldest files. It waits for a hot backup, whose copy of the head still expects them. */
  prune(): void {
    const all = this.segments.list();
    const old = all.slice(0, -this.#rotation.segments);
    if (old.length === 0 || existsSync(this.#snapshot)) return;
    const first = all[old.length] ?? 1;
    this.#write((head) =>
      this.#append(
        { ...head, start: Math.max(head.start, first) },
        { actor: 'bridge', action: 'audit.rotate', subject: `Entries before ${first} were dropped` },
      ),
    );
    // The new start must be on disk before the files go.
    this.#db.exec('PRAGMA wal_checkpoint(FULL)');
    for (const segment of old) rmSync(this.segments.pathOf(segment), { force: true });
  }

  #write(advance: (head: Head) => Head): void {
    try {
      this.#db.transaction(() => writeHead(this.#db, advance(this.#caughtUp(readHead(this.#db)))));
      this.writeFailure = undefined;
    } catch (err) {
      this.#log.error({ err }, 'The audit log cannot be written');
      this.writeFailure = (err as Error).message;
      throw new Refusal(
        503,
        'audit_unavailable',
        'The audit log cannot be written, so this was not done. Check the free disk space.',
      );
    }
    this.#onAppended();
  }

  /** Synced before the head moves, so a power cut never leaves the head ahead of the log. */
  #append(head: Head, { actor, chat_id = null, action, subject, verdict = null, outcome }: AuditEvent): Head {
    const seq = head.seq + 1;
    const at = new Date().toISOString();
    const entry = { seq, at, actor: cleaned(nameOf(actor)), chat_id, action, subject: cleaned(subject), verdict };
    const { line, hash } = seal({ ...entry, outcome: outcome ? cleaned(outcome) : null }, head.hash);
    const path = this.segments.pathOf(head.segment);
    if (head.size === 0) {
      privateFolder(this.segments.folder);
      replacePrivateFile(path, line);
    } else appendFileSync(path, line, { mode: 0o600, flush: true });
    return { ...head, seq, hash, size: head.size + Buffer.byteLength(line) };
  }

  /** Follows entries that continue the chain past the head. It never moves the head back, so a loss stays visible. */
  #caughtUp(stored: Head): Head {
    const { segments } = this;
    const size = statSync(segments.pathOf(stored.segment), { throwIfNoEntry: false })?.size ?? 0;
    if (size === stored.size && !existsSync(segments.pathOf(stored.seq + 1))) return stored;

    let head = rotated(stored);
    for (const segment of segments.list().filter((first) => first >= stored.segment)) {
      if (segment > head.seq + 1) break;
      const content = readFileSync(segments.pathOf(segment));
      const whole = content.lastIndexOf('\n') + 1;
      for (const link of wholeLines(content.toString()).map(unseal)) {
        if (link?.seq === head.seq + 1 && link.prev === head.hash) head = { ...head, seq: link.seq, hash: link.hash };
      }
      if (whole < content.length) truncateSync(segments.pathOf(segment), whole);
      head = { ...head, segment, size: whole };
    }
    return head;
  }
}

function rotated(head: Head): Head {
  return { ...head, segment: head.seq + 1, size: 0 };
}
