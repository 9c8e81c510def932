import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import type { HomeFiles, ItemEdit } from '../model/home-files.ts';
import { entitiesOf } from '../model/item-entities.ts';
import { readStored, type StoredStep } from '../model/stored.ts';

interface YamlStep {
  store: 'yaml';
  edit: ItemEdit;
}

/** One item's old and new content, as plain JSON. */
export type Step = YamlStep | StoredStep;
type Side = 'before' | 'after';

export interface Move {
  step: Step;
  to: Side;
}

export const reversed = (moves: Move[]): Move[] =>
  moves.map(({ step, to }): Move => ({ step, to: to === 'after' ? 'before' : 'after' })).reverse();

export const nameOf = (edit: ItemEdit): string =>
  entitiesOf(edit, edit.afterConfig ?? edit.beforeConfig ?? {})[0]?.name ?? `${edit.file}, line ${edit.line}`;

/** Carries steps out. Every move is a compare-and-swap, and does nothing when repeated. */
export class Mover {
  readonly #home: Pick<Home, 'operation'>;
  readonly #files: HomeFiles;

  constructor(home: Pick<Home, 'operation'>, files: HomeFiles) {
    this.#home = home;
    this.#files = files;
  }

  stateOf(step: Step): Promise<Side | 'changed'> {
    return step.store === 'yaml' ? this.#files.stateOf(step.edit) : this.#home.operation('stored_state', step);
  }

  async move({ step, to }: Move): Promise<void> {
    if (step.store !== 'yaml') await this.#home.operation('stored_swap', { ...step, to });
    else if (to === 'after') await this.#files.apply(step.edit);
    else await this.#files.revert(step.edit);
  }

  /** Reloads each kind once. With `confirm`, throws unless all that should now exist has really loaded. */
  async reload(moves: Move[], confirm: boolean): Promise<void> {
    const items = moves.flatMap(({ step, to }) => {
      if (step.store !== 'yaml') return [];
      const { kind, beforeConfig, afterConfig } = step.edit;
      const [before, after] = [beforeConfig, afterConfig].map((config) =>
        config ? entitiesOf(step.edit, config) : [],
      );
      return [to === 'after' ? { kind, was: before, is: after } : { kind, was: after, is: before }];
    });
    for (const [kind, ofKind] of Map.groupBy(items, (item) => item.kind)) {
      const present = ofKind.flatMap(({ is = [] }) => is);
      const earlier = ofKind.flatMap(({ was = [] }) => was.flatMap(({ id }) => id ?? []));
      const gone = earlier.filter((id) => !present.some((entity) => entity.id === id));
      const expected = confirm ? present : [];
      await this.#home.operation('reload_items', { kind, gone, expected });
    }
  }

  /** The move that puts back what `step` replaced, over whatever has been written there since. */
  async overwrite(step: Step): Promise<Move> {
    if (step.store === 'yaml') {
      const { kind, ref, before } = step.edit;
      return { step: { store: 'yaml', edit: await this.#files.plan({ kind, ref, text: before }) }, to: 'after' };
    }
    if (step.store === 'dashboard') {
      const message = 'A card or view that was edited since cannot be recognised. Undo the rest, or edit it by hand.';
      throw new Refusal(409, 'cannot_overwrite', message);
    }
    const after = await readStored(this.#home, step);
    return { step: { ...step, after }, to: 'before' };
  }
}
