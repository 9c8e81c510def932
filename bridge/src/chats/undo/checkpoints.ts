import type { ItemContent } from '../../contract/items.ts';
import type { Log } from '../../contract/log.ts';
import { problemOf } from '../../contract/refusal.ts';
import { hasPerson, type TurnContext } from '../../gate/turn-context.ts';
import type { BackupGuard } from '../../store/backup-guard.ts';
import type { Blobs } from '../../workspaces/checkpoints/blobs.ts';
import type { Snapshot } from '../../workspaces/checkpoints/entry.ts';
import { type Checkpoint, type Journal, listed } from '../../workspaces/checkpoints/journal.ts';
import type { Chats } from '../chats.ts';
import type { Transcript, TurnRef } from '../transcript/transcript.ts';

interface Parts {
  journal: Journal;
  blobs: Blobs;
  backups: BackupGuard;
  chats: Chats;
  transcript: Transcript;
  log: Log;
}

/** Opens a checkpoint before a turn first writes, and closes it when the turn ends. */
export class Checkpoints {
  readonly #parts: Parts;
  readonly #opening = new Map<string, Promise<void>>();
  #last: Promise<unknown> = Promise.resolve();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Work on checkpoints runs one piece at a time, so a sweep never takes a copy that a scan has just made. */
  inOrder<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  /** Closes the checkpoints of turns that a crash cut short. */
  async recover(): Promise<void> {
    const { journal, blobs } = this.#parts;
    // Backups made by 0.1.0 hold no copies.
    for (const { turn_id } of blobs.isEmpty ? journal.closed() : []) {
      if (journal.isBeyondUndo(turn_id)) this.#showAsNotKept(turn_id);
    }
    for (const checkpoint of journal.stillOpen()) await this.#close(checkpoint);
  }

  /** Never fails: a turn without a checkpoint goes on, and says so. */
  beforeWrite(turn: TurnContext): Promise<void> {
    const { turnId, chatId } = turn;
    const opening = this.#opening.get(turnId) ?? this.#open({ id: turnId, chat_id: chatId }, !hasPerson(turn));
    this.#opening.set(turnId, opening);
    return opening;
  }

  async afterTurn(turnId: string): Promise<void> {
    if (!this.#opening.has(turnId)) return;
    await this.#opening.get(turnId);
    this.#opening.delete(turnId);
    await this.#close({ turn_id: turnId });
  }

  /** Runs a person's own change, which gives the paths that it touched. Undoing a turn that runs meanwhile leaves it be. */
  byHand<Paths extends string[]>(chatId: string, change: () => Promise<Paths>): Promise<Paths> {
    const { journal, chats, log } = this.#parts;
    const { folder } = chats.row(chatId);
    const scan = async (touched: string[]) => {
      if (!journal.stillOpen().some((open) => open.folder === folder)) return;
      await journal.refresh(folder, touched).catch((err) => log.warn({ err }, 'A workspace could not be scanned'));
    };
    return this.inOrder(async () => {
      await scan([]);
      const touched = await change();
      await scan(touched);
      return touched;
    });
  }

  /** The transcript's item for a checkpoint. */
  contentOf(turnId: string): ItemContent & { kind: 'changes' } {
    const { journal } = this.#parts;
    const changes = listed(journal.changesOf(turnId));
    const counts = { files: changes.length, undone: changes.filter(({ undone }) => undone).length };
    return { kind: 'changes', text: '', ...counts, ...(journal.isBeyondUndo(turnId) && { not_kept: true }) };
  }

  #showAsNotKept(turnId: string): void {
    const { journal, transcript } = this.#parts;
    const item = journal.get(turnId)?.item_id;
    if (item) transcript.finish(item, 'completed', { ...this.contentOf(turnId), not_kept: true });
  }

  #open(turn: TurnRef, unattended: boolean): Promise<void> {
    const { journal, chats } = this.#parts;
    return this.inOrder(async () => {
      const { folder } = chats.row(turn.chat_id);
      const checkpoint = { turn_id: turn.id, chat_id: turn.chat_id, folder, unattended: Number(unattended) };
      this.#warnOfGaps(turn, await journal.open(checkpoint));
    }).catch((error) => this.#giveUp(turn, error));
  }

  #close({ turn_id }: Pick<Checkpoint, 'turn_id'>): Promise<void> {
    const { journal, backups, transcript, log } = this.#parts;
    return this.inOrder(async () => {
      const checkpoint = journal.get(turn_id);
      if (!checkpoint) return;
      const turn = { id: turn_id, chat_id: checkpoint.chat_id };
      try {
        await journal.close(checkpoint, () => transcript.add(turn, this.contentOf(turn_id)));
      } catch (error) {
        this.#giveUp(turn, error);
      }
      // During a backup, that is left to the next turn.
      if (!backups.isCopying) await journal.trim(checkpoint.folder, (turnId) => this.#showAsNotKept(turnId));
    }).catch((err) => log.error({ err }, 'Old checkpoints could not be removed'));
  }

  /** Changes in these folders would pass unnoticed. */
  #warnOfGaps(turn: TurnRef, snapshot: Snapshot): void {
    const gaps = [...snapshot].filter(([, each]) => each.type === 'skipped' && /too_many|unreadable/.test(each.why));
    if (gaps.length === 0) return;
    const names = gaps.slice(0, 3).map(([path]) => path);
    const more = gaps.length > names.length ? ` and ${gaps.length - names.length} more` : '';
    const message = `Changes in ${names.join(', ')}${more} are not shown and cannot be undone: there are too many files, or they cannot be read.`;
    this.#parts.transcript.warnOnce(turn, { code: 'checkpoint_partial', message });
  }

  #giveUp(turn: TurnRef, error: unknown): void {
    const { journal, transcript, log } = this.#parts;
    log.error({ err: error, turn: turn.id }, 'A checkpoint failed');
    const message = `This turn's changes to files cannot be shown or undone. ${problemOf(error).message}`;
    try {
      journal.drop(turn.id);
      transcript.notice(turn, 'warning', { code: 'no_checkpoint', message });
    } catch (err) {
      log.error({ err, turn: turn.id }, 'The failure of a checkpoint could not be stored');
    }
  }
}
