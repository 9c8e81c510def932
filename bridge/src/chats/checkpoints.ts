import type { ItemContent } from '../contract/items.ts';
import type { Log } from '../contract/log.ts';
import { problemOf } from '../contract/refusal.ts';
import type { TurnContext } from '../gate/turn-context.ts';
import type { Snapshot } from '../workspaces/checkpoints/entry.ts';
import { type Checkpoint, type Journal, listed } from '../workspaces/checkpoints/journal.ts';
import type { Chats } from './chats.ts';
import type { Transcript, TurnRef } from './transcript.ts';

interface Parts {
  journal: Journal;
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
    for (const checkpoint of this.#parts.journal.stillOpen()) await this.#close(checkpoint);
  }

  /** Never fails: a turn without a checkpoint goes on, and says so. */
  beforeWrite({ turnId, chatId }: TurnContext): Promise<void> {
    const opening = this.#opening.get(turnId) ?? this.#open({ id: turnId, chat_id: chatId });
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
    const changes = listed(this.#parts.journal.changesOf(turnId));
    return { kind: 'changes', text: '', files: changes.length, undone: changes.filter(({ undone }) => undone).length };
  }

  #open(turn: TurnRef): Promise<void> {
    const { journal, chats } = this.#parts;
    return this.inOrder(async () => {
      const { folder } = chats.row(turn.chat_id);
      this.#warnOfGaps(turn, await journal.open({ turn_id: turn.id, chat_id: turn.chat_id, folder }));
    }).catch((error) => this.#giveUp(turn, error));
  }

  #close({ turn_id }: Pick<Checkpoint, 'turn_id'>): Promise<void> {
    const { journal, transcript, log } = this.#parts;
    return this.inOrder(async () => {
      const checkpoint = journal.get(turn_id);
      if (!checkpoint) return;
      const turn = { id: turn_id, chat_id: checkpoint.chat_id };
      try {
        await journal.close(checkpoint, () => transcript.add(turn, this.contentOf(turn_id)));
      } catch (error) {
        this.#giveUp(turn, error);
      }
      await journal.trim(checkpoint.folder);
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
