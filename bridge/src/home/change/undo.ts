import { hash } from 'node:crypto';
import type { Audit } from '../../audit/audit.ts';
import type { Actor } from '../../contract/actor.ts';
import type { HomeChange, HomeReversal, HomeUndo } from '../../contract/home-changes.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import { someOf } from '../model/config.ts';
import type { HomeFiles } from '../model/home-files.ts';
import type { Batches } from './batches.ts';
import { digestOf } from './digest/digest.ts';
import type { Mover } from './mover.ts';
import { requireChangeAccess, requirePerson } from './proposals.ts';
import type { Records } from './records.ts';
import { type Move, opposite, type Side } from './steps.ts';

type Way = keyof typeof WAYS;
type LaterEdits = HomeUndo['later_edits'];

const WAYS = {
  undo: {
    from: 'after',
    status: 'applied',
    refusal: () => new Refusal(409, 'not_applied', 'This change is not in place, so there is nothing to undo.'),
  },
  redo: {
    from: 'before',
    status: 'undone',
    refusal: () => new Refusal(409, 'not_undone', 'This change was not undone, so there is nothing to redo.'),
  },
} as const;

/** These differ each time that a step is planned over a later edit, or move with the item's neighbours. */
const PLACING = ['sealed', 'line', 'ref'];

function hashOf(moves: Move[]): string {
  const contents = moves.map(({ step, to }) => [to, step]);
  return hash(
    'sha256',
    JSON.stringify(contents, function (key, value) {
      return 'sealed' in this && PLACING.includes(key) ? undefined : value;
    }),
  );
}

interface Parts {
  records: Records;
  batches: Batches;
  mover: Mover;
  home: Home;
  files: HomeFiles;
  audit: Audit;
}

/** Undo and redo. Each is a change in its own right: it is reviewed, and bound to what was shown. */
export class HomeUndoer {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The items that the Bridge last put on one side, with where each stands in the home now. */
  async standing(id: string, side: Side) {
    const { records, mover } = this.#parts;
    const items = records.progressOf(id).filter(({ at }) => at === side);
    const states = await mover.standings(
      items.map(({ step }) => step),
      side,
    );
    return items.map((item, at) => ({ ...item, state: states[at] ?? 'changed' }));
  }

  async preview(way: Way, id: string, laterEdits: LaterEdits): Promise<HomeReversal> {
    const { records, home, files } = this.#parts;
    const { moves, edited } = await this.#movesOf(way, id, laterEdits);
    const { previewOf } = await import('./preview.ts');
    const planned = await previewOf(moves, { home, files, snapshot: await home.snapshot() });
    const { items: proposed, titles, calls = [], left_out: leftOut = [] } = records.get(id);
    const items = planned.map(({ item }, at) => {
      const irreversible = proposed[moves[at]?.index ?? -1]?.irreversible;
      return irreversible ? { ...item, irreversible } : item;
    });
    const untouched = calls.filter(({ item, state }) =>
      way === 'undo' ? state !== 'not_run' && proposed[item]?.irreversible : !leftOut.includes(item),
    );
    return {
      hash: hashOf(moves),
      items,
      digest: digestOf(planned),
      edited,
      calls: untouched.map(({ item }) => titles[item] ?? ''),
    };
  }

  async carryOut(way: Way, id: string, { later_edits, hash: shown }: HomeUndo, actor: Actor): Promise<HomeChange> {
    const { records, batches, audit, home } = this.#parts;
    const { chat_id, summary } = records.get(id);
    if (way === 'redo') requirePerson(actor);
    requireChangeAccess(home);
    await batches.exclusively(async () => {
      const { moves, edited } = await this.#movesOf(way, id, later_edits);
      if (edited.length > 0 && !later_edits) {
        const message = `Some of this was edited since (${someOf(edited)}). Choose whether to keep those edits.`;
        throw new Refusal(409, 'edited_since', message);
      }
      if (edited.length > 0 && moves.length === 0 && later_edits === 'keep') {
        throw new Refusal(409, 'nothing_to_undo', 'All of this was edited since, so keeping the edits undoes nothing.');
      }
      if (shown !== undefined && shown !== hashOf(moves)) {
        throw new Refusal(
          409,
          'approval_mismatch',
          'The home has changed since you were shown this. Look at it again.',
        );
      }
      audit.record({ actor, chat_id, action: `home.${way}`, subject: summary });
      if (way === 'redo') records.decided(id, actor.name);
      await batches.run(id, way, moves);
    });
    return records.get(id);
  }

  async #movesOf(way: Way, id: string, laterEdits: LaterEdits) {
    const { records, mover } = this.#parts;
    const { from, status, refusal } = WAYS[way];
    if (records.get(id).status !== status) throw refusal();
    if (records.progressOf(id).length === 0) {
      throw new Refusal(409, 'nothing_to_undo', 'This only ran actions, which cannot be undone.');
    }
    const moves: (Move & { title: string })[] = [];
    const edited: string[] = [];
    for (const { index, title, step, seen, valuesSeen, state } of await this.standing(id, from)) {
      const move = { index, title, step, seen, valuesSeen, to: opposite(from) };
      if (mover.canLeave(from, step, state)) {
        moves.push(move);
        continue;
      }
      edited.push(title);
      const over = laterEdits === 'discard' && (await mover.overwrite(move, state));
      if (over) moves.push({ ...move, step: over });
    }
    return { moves: way === 'undo' ? moves.reverse() : moves, edited };
  }
}
