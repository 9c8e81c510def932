import type { Audit } from '../../audit/audit.ts';
import type { Actor } from '../../contract/actor.ts';
import type { ChangedTurn, FileChange, FileDiff, TurnChanges, UndoRequest } from '../../contract/changes.ts';
import { notFound, Refusal } from '../../contract/refusal.ts';
import type { Blobs } from '../../workspaces/checkpoints/blobs.ts';
import { type Checkpoint, type Journal, listed } from '../../workspaces/checkpoints/journal.ts';
import { plan, revert, type Step } from '../../workspaces/checkpoints/revert.ts';
import type { Workspaces } from '../../workspaces/workspaces.ts';
import type { Chats } from '../chats.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { Turns } from '../turn/turns.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { UndoNews } from './undo-news.ts';

const PROMPT_LENGTH = 120;

interface Parts {
  journal: Journal;
  blobs: Blobs;
  checkpoints: Checkpoints;
  news: UndoNews;
  workspaces: Workspaces;
  chats: Chats;
  turns: Turns;
  transcript: Transcript;
  audit: Audit;
}

function present({ path, before, after, state }: Step): FileChange {
  const entry = after ?? before;
  const isFolder = entry?.type === 'skipped' && entry.why !== 'special';
  const type = entry && entry.type !== 'skipped' ? entry.type : isFolder ? 'folder' : 'file';
  return { path, type, state, change: before ? (after ? 'update' : 'delete') : 'add' };
}

/** Shows what a turn changed, and takes it back. */
export class Undo {
  readonly #parts: Parts;
  #undoing: Promise<unknown> = Promise.resolve();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list(chatId: string): ChangedTurn[] {
    const { chats, journal, transcript, checkpoints } = this.#parts;
    chats.row(chatId);
    return journal.ofChat(chatId).map(({ turn_id, created_at }) => {
      const { files, undone, not_kept } = checkpoints.contentOf(turn_id);
      const prompt = transcript.promptOf(turn_id).text.slice(0, PROMPT_LENGTH);
      return { turn_id, created_at, files, undone, not_kept, prompt };
    });
  }

  changesOf(turnId: string): Promise<TurnChanges> {
    return this.#parts.checkpoints.inOrder(async () => {
      const checkpoint = this.#checkpointOf(turnId);
      return { files: listed(await this.#plan(checkpoint)).map(present), shared: !!checkpoint.shared };
    });
  }

  async diffOf(turnId: string, path: string): Promise<FileDiff> {
    this.#checkpointOf(turnId);
    const change = this.#parts.journal.changesOf(turnId).find((each) => each.path === path);
    if (!change) throw notFound('change');
    const { diffOf } = await import('../../workspaces/checkpoints/diff.ts');
    return diffOf(change, this.#parts.blobs);
  }

  async undo(turnId: string, request: UndoRequest, actor: Actor): Promise<TurnChanges> {
    const undoing = this.#parts.checkpoints.inOrder(() => this.#undo(this.#checkpointOf(turnId), request, actor));
    this.#undoing = undoing.catch(() => {});
    await undoing;
    return this.changesOf(turnId);
  }

  /** A turn that starts during an undo waits here for it to end. */
  async tellCodex(chatId: string, tell: (text: string) => Promise<void>): Promise<void> {
    await this.#undoing;
    await this.#parts.news.deliver(chatId, tell);
  }

  async #undo(checkpoint: Checkpoint, { keep_later_edits }: UndoRequest, actor: Actor): Promise<void> {
    const { journal, blobs, checkpoints, news, workspaces, chats, turns, transcript, audit } = this.#parts;
    const { turn_id, chat_id, folder, item_id } = checkpoint;
    if (turns.open().some((turn) => chats.row(turn.chat_id).folder === folder)) {
      throw new Refusal(
        409,
        'workspace_busy',
        'Codex is working on these files. Let it finish, or stop it, then undo.',
      );
    }
    const steps = await this.#plan(checkpoint);
    const pathsThatAre = (wanted: Step['state']) =>
      listed(steps).flatMap(({ path, state }) => (state === wanted ? [path] : []));
    const [edited, undoable] = [pathsThatAre('edited'), pathsThatAre('undoable')];
    if (edited.length > 0 && !keep_later_edits) {
      const names = edited.slice(0, 3).join(', ') + (edited.length > 3 ? ' and more' : '');
      const advice = 'Undo the later changes first, or undo only the other files.';
      throw new Refusal(409, 'edited_since', `Nothing was undone, because ${names} changed after this turn. ${advice}`);
    }
    if (undoable.length === 0 && journal.isBeyondUndo(turn_id)) {
      throw new Refusal(409, 'no_checkpoint', 'No copies of these files are kept, so this cannot be undone.');
    }
    if (undoable.length === 0) throw new Refusal(409, 'nothing_to_undo', 'Nothing is left that can be undone.');

    audit.record({ actor, chat_id, action: 'turn.undo', subject: `${turn_id}: ${undoable.slice(0, 10).join(', ')}` });
    // Before the work, so that Codex also hears of an undo that a crash cuts short.
    news.add(folder, undoable);
    try {
      await revert(workspaces.open(folder), steps, blobs, ({ path }) => journal.markUndone(turn_id, path));
    } finally {
      if (item_id) transcript.finish(item_id, 'completed', checkpoints.contentOf(turn_id));
    }
  }

  async #plan({ turn_id, folder }: Checkpoint): Promise<Step[]> {
    const { journal, blobs } = this.#parts;
    return plan(journal.changesOf(turn_id), await journal.refresh(folder), blobs);
  }

  #checkpointOf(turnId: string): Checkpoint {
    this.#parts.turns.row(turnId);
    const checkpoint = this.#parts.journal.get(turnId);
    if (checkpoint && !checkpoint.open) return checkpoint;
    const why = 'Older ones make room for newer ones, and a copy of a chat has none.';
    throw new Refusal(404, 'no_checkpoint', `No record of this turn's changes is kept. ${why}`);
  }
}
