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
import type { Draft } from './drafts.ts';
import { requireChangeAccess } from './proposals.ts';
import type { Records } from './records.ts';
import type { Move, Mover, Step } from './steps.ts';

type Way = 'undo' | 'redo';

const hashOf = (moves: Move[]) =>
  hash(
    'sha256',
    JSON.stringify(moves, (key, value) => (key === 'sealed' ? null : value)),
  );

function turned(step: Step): Step {
  if (step.store !== 'yaml') return { ...step, before: step.after, after: step.before };
  const { before, after, beforeConfig, afterConfig } = step.edit;
  return {
    ...step,
    edit: { ...step.edit, before: after, after: before, beforeConfig: afterConfig, afterConfig: beforeConfig },
  };
}

interface Parts {
  records: Records;
  batches: Batches;
  mover: Pick<Mover, 'stateOf' | 'overwrite'>;
  home: Home;
  files: HomeFiles;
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

  async preview(way: Way, id: string, laterEdits: HomeUndo['later_edits']): Promise<HomeReversal> {
    const { home, files } = this.#parts;
    const { moves, edited } = await this.#movesOf(way, id, laterEdits);
    const checked = moves.map(({ step, to, title }) => {
      const shown = to === 'after' ? step : turned(step);
      return { draft: { address: [], title, step: shown } as Draft, step: shown };
    });
    const { review } = await import('./review.ts');
    const planned = await review(checked, new Map(), { home, files, snapshot: await home.snapshot() });
    return { hash: hashOf(moves), items: planned.map(({ item }) => item), digest: digestOf(planned), edited };
  }

  async carryOut(way: Way, id: string, { later_edits, hash: shown }: HomeUndo, actor: Actor): Promise<HomeChange> {
    const { records, batches, audit, home } = this.#parts;
    const { chat_id, summary } = records.get(id);
    requireChangeAccess(home);
    await batches.exclusively(async () => {
      const { moves, edited } = await this.#movesOf(way, id, later_edits);
      if (edited.length > 0 && !later_edits) {
        const message = `Some of this was edited since (${someOf(edited)}). Choose whether to keep those edits.`;
        throw new Refusal(409, 'edited_since', message);
      }
      if (moves.length === 0 && later_edits === 'keep') {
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
      await batches.run(id, way === 'undo' ? 'undoing' : 'applying', moves);
    });
    return records.get(id);
  }

  async #movesOf(way: Way, id: string, laterEdits: HomeUndo['later_edits']) {
    const { status } = this.#parts.records.get(id);
    if (way === 'undo' && status !== 'applied') {
      throw new Refusal(409, 'not_applied', 'This change is not in place, so there is nothing to undo.');
    }
    if (way === 'redo' && status !== 'undone') {
      throw new Refusal(409, 'not_undone', 'This change was not undone, so there is nothing to redo.');
    }
    const [from, to] = way === 'undo' ? (['after', 'before'] as const) : (['before', 'after'] as const);
    const steps = await this.standing(id);
    const edited = steps.filter(({ state }) => state !== from).map(({ title }) => title);
    const moves: (Move & { title: string })[] = [];
    for (const { step, state, title } of way === 'undo' ? steps.reverse() : steps) {
      // A card that was added and then edited looks just like one that was removed.
      const isOverwritten = state === 'changed' || (step.store === 'dashboard' && !step[to]);
      if (state === from) moves.push({ step, to, title });
      else if (isOverwritten && laterEdits === 'discard') {
        moves.push({ ...(await this.#parts.mover.overwrite(way === 'undo' ? step : turned(step))), title });
      }
    }
    return { moves, edited };
  }
}
