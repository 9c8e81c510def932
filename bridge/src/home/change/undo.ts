import type { Audit } from '../../audit/audit.ts';
import type { Actor } from '../../contract/actor.ts';
import type { HomeChange, HomeUndo } from '../../contract/home-changes.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import { someOf } from '../model/config.ts';
import type { Batches } from './batches.ts';
import { requireChangeAccess } from './proposals.ts';
import type { Records } from './records.ts';
import type { Move, Mover } from './steps.ts';

interface Parts {
  records: Records;
  batches: Batches;
  mover: Pick<Mover, 'stateOf' | 'overwrite'>;
  home: Pick<Home, 'status'>;
  audit: Audit;
}

export class HomeUndoer {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Each step of a change, with where it stands in the home now. */
  async standing(id: string) {
    const { records, mover } = this.#parts;
    const { titles } = records.get(id);
    const steps = [];
    for (const [index, step] of records.stepsOf(id).entries()) {
      steps.push({ step, title: titles[index] ?? '', state: await mover.stateOf(step) });
    }
    return steps;
  }

  async undo(id: string, { later_edits }: HomeUndo, actor: Actor): Promise<HomeChange> {
    const { records, batches, audit, home } = this.#parts;
    const { chat_id, summary } = records.get(id);
    requireChangeAccess(home);
    await batches.exclusively(async () => {
      if (records.get(id).status !== 'applied') {
        throw new Refusal(409, 'not_applied', 'This change is not in place, so there is nothing to undo.');
      }
      const moves = await this.#movesBack(id, later_edits);
      audit.record({ actor, chat_id, action: 'home.undo', subject: summary });
      await batches.run(id, 'undoing', moves);
    });
    return records.get(id);
  }

  async #movesBack(id: string, laterEdits: HomeUndo['later_edits']): Promise<Move[]> {
    const steps = await this.standing(id);
    const edited = steps.filter(({ state }) => state !== 'after').map(({ title }) => title);
    if (edited.length > 0 && !laterEdits) {
      const message = `Some of this was edited since (${someOf(edited)}). Choose whether to keep those edits.`;
      throw new Refusal(409, 'edited_since', message);
    }
    if (edited.length === steps.length && laterEdits === 'keep') {
      throw new Refusal(409, 'nothing_to_undo', 'All of this was edited since, so keeping the edits undoes nothing.');
    }
    const moves: Move[] = [];
    for (const { step, state } of steps.reverse()) {
      // A card that was added and then edited looks just like one that was removed.
      const isOverwritten = state === 'changed' || (step.store === 'dashboard' && !step.before);
      if (state === 'after') moves.push({ step, to: 'before' });
      else if (isOverwritten && laterEdits === 'discard') moves.push(await this.#parts.mover.overwrite(step));
    }
    return moves;
  }
}
