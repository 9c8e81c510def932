import type { Audit } from '../../audit/audit.ts';
import type { Actor } from '../../contract/actor.ts';
import type { ChangedTurn, Direction, FileDiff, Reversal, TurnChanges, UndoRequest } from '../../contract/changes.ts';
import { notFound, Refusal } from '../../contract/refusal.ts';
import type { Blobs } from '../../workspaces/checkpoints/blobs.ts';
import { facing } from '../../workspaces/checkpoints/facing.ts';
import type { Checkpoint, Journal } from '../../workspaces/checkpoints/journal.ts';
import { plan, revert, type Step } from '../../workspaces/checkpoints/revert.ts';
import type { Workspaces } from '../../workspaces/workspaces.ts';
import type { Chats } from '../chats.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { Turns } from '../turn/turns.ts';
import type { Checkpoints } from './checkpoints.ts';
import { filesOf, reversalOf } from './present.ts';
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

const WORDS = {
  undo: { done: 'undone', since: 'this turn', advice: 'Undo the later changes first, or undo only the other files.' },
  redo: { done: 'redone', since: 'the undo', advice: 'Undo the later changes first, or redo only the other files.' },
};

/** The paths that a request moves, unless it has to be refused. */
function agreedPaths({ hash, files }: Reversal, direction: Direction, request: UndoRequest): string[] {
  const { done, since, advice } = WORDS[direction];
  if (request.hash !== undefined && request.hash !== hash) {
    const message = `Nothing was ${done}, because the files changed while you were looking. Try again.`;
    throw new Refusal(409, 'approval_mismatch', message);
  }
  const pathsThatAre = (...wanted: string[]) =>
    files.flatMap(({ path, outcome }) => (wanted.includes(outcome) ? [path] : []));
  const [edited, paths] = [pathsThatAre('edited'), pathsThatAre('moves', 'already')];
  if (edited.length > 0 && !request.keep_later_edits) {
    const names = edited.slice(0, 3).join(', ') + (edited.length > 3 ? ' and more' : '');
    throw new Refusal(409, 'edited_since', `Nothing was ${done}, because ${names} changed after ${since}. ${advice}`);
  }
  return paths;
}

/** Shows what a turn changed, takes it back, and does it again. */
export class Undo {
  readonly #parts: Parts;
  #moving: Promise<unknown> = Promise.resolve();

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
      return { files: filesOf(await this.#plan(checkpoint, 'undo')), shared: !!checkpoint.shared };
    });
  }

  async diffOf(turnId: string, path: string, direction?: Direction): Promise<FileDiff> {
    this.#checkpointOf(turnId);
    const change = this.#parts.journal.changesOf(turnId).find((each) => each.path === path);
    if (!change) throw notFound('change');
    const { diffOf } = await import('../../workspaces/checkpoints/diff.ts');
    const { before, after } = change;
    return diffOf(direction === 'undo' ? { path, before: after, after: before } : change, this.#parts.blobs);
  }

  preview(turnId: string, direction: Direction): Promise<Reversal> {
    const { checkpoints, blobs } = this.#parts;
    return checkpoints.inOrder(async () => reversalOf(await this.#plan(this.#checkpointOf(turnId), direction), blobs));
  }

  async move(turnId: string, direction: Direction, request: UndoRequest, actor: Actor): Promise<TurnChanges> {
    const { checkpoints } = this.#parts;
    const moving = checkpoints.inOrder(() => this.#move(this.#checkpointOf(turnId), direction, request, actor));
    this.#moving = moving.catch(() => {});
    await moving;
    return this.changesOf(turnId);
  }

  /** A turn that starts during an undo waits here for it to end. */
  async tellCodex(chatId: string, tell: (text: string) => Promise<void>): Promise<void> {
    await this.#moving;
    await this.#parts.news.deliver(chatId, tell);
  }

  async #move(checkpoint: Checkpoint, direction: Direction, request: UndoRequest, actor: Actor): Promise<void> {
    const { journal, blobs, checkpoints, news, workspaces, chats, turns, transcript, audit } = this.#parts;
    const { turn_id, chat_id, folder, item_id } = checkpoint;
    if (turns.open().some((turn) => chats.row(turn.chat_id).folder === folder)) {
      const message = `Codex is working on these files. Let it finish, or stop it, then ${direction}.`;
      throw new Refusal(409, 'workspace_busy', message);
    }
    const steps = await this.#plan(checkpoint, direction);
    const paths = agreedPaths(reversalOf(steps, blobs), direction, request);
    if (paths.length === 0 && direction === 'redo') {
      throw new Refusal(409, 'not_undone', 'Nothing is left that can be redone.');
    }
    if (paths.length === 0 && journal.isBeyondUndo(turn_id)) {
      throw new Refusal(409, 'no_checkpoint', 'No copies of these files are kept, so this cannot be undone.');
    }
    if (paths.length === 0) throw new Refusal(409, 'nothing_to_undo', 'Nothing is left that can be undone.');

    audit.record({
      actor,
      chat_id,
      action: `turn.${direction}`,
      subject: `${turn_id}: ${paths.slice(0, 10).join(', ')}`,
    });
    // Before the work, so that Codex also hears of an undo that a crash cuts short.
    news.add(folder, direction, paths);
    try {
      await revert(workspaces.open(folder), steps, blobs, {
        begin: (moving) => journal.begin(turn_id, moving),
        done: ({ path }) => journal.mark(turn_id, path, direction === 'undo'),
      });
    } finally {
      if (item_id) transcript.finish(item_id, 'completed', checkpoints.contentOf(turn_id));
    }
  }

  async #plan({ turn_id, folder }: Checkpoint, direction: Direction): Promise<Step[]> {
    const { journal, blobs } = this.#parts;
    return plan(facing(direction, journal.changesOf(turn_id)), await journal.refresh(folder), blobs);
  }

  #checkpointOf(turnId: string): Checkpoint {
    this.#parts.turns.row(turnId);
    const checkpoint = this.#parts.journal.get(turnId);
    if (checkpoint && !checkpoint.open) return checkpoint;
    const why = 'Older ones make room for newer ones, and a copy of a chat has none.';
    throw new Refusal(404, 'no_checkpoint', `No record of this turn's changes is kept. ${why}`);
  }
}
