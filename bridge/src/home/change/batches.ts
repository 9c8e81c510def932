import type { Audit } from '../../audit/audit.ts';
import type { Problem } from '../../contract/common.ts';
import type { Log } from '../../contract/log.ts';
import { problemOf, Refusal } from '../../contract/refusal.ts';
import type { Hold } from '../../store/restore.ts';
import { retryIfDiskFull } from '../../store/retry.ts';
import type { Mover, Round } from './mover.ts';
import type { Journal, Records, Way } from './records.ts';
import type { Move } from './steps.ts';
import { lossesTold, takeBack } from './take-back.ts';

const WAYS = {
  apply: { from: 'before', underWay: 'applying', done: 'applied', takenBack: 'failed' },
  undo: { from: 'after', underWay: 'undoing', done: 'undone', takenBack: 'applied' },
  redo: { from: 'before', underWay: 'applying', done: 'applied', takenBack: 'undone' },
} as const;

const RESTORED: Problem = {
  code: 'restored_midway',
  message: 'This was under way when the restored backup was made, so some of it may not be in place.',
};

interface Parts {
  records: Records;
  mover: Mover;
  audit: Audit;
  log: Log;
}

/** Runs one batch at a time, all or nothing. Its journal is on disk before anything moves. */
export class Batches {
  readonly #parts: Parts;
  #last: Promise<unknown> = Promise.resolve();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** A backup's journal tells of a home that has since moved on, so it is never played. Undo still works. */
  readonly hold: Hold = {
    kind: 'home_changes',
    title: 'Changes to the home',
    count: () => 0,
    suspend: () => {
      for (const { id } of this.#unfinished()) this.#parts.records.settleUnknown(id, RESTORED);
    },
    resume() {},
    discard() {},
  };

  /** Runs `work` once no other is running and no batch is left half done. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(() => this.#finishInterrupted()).then(work);
    this.#last = result.catch((error) => retryIfDiskFull(error, () => this.recover()));
    return result;
  }

  /** Completes or takes back what a fault interrupted. Call it whenever the home comes within reach. */
  async recover(): Promise<void> {
    await this.exclusively(async () => {}).catch((err) =>
      this.#parts.log.warn({ err }, 'A change is still unfinished'),
    );
  }

  /** Call within `exclusively`. Throws the reason if the batch had to be taken back. */
  async run(id: string, way: Way, moves: Move[]): Promise<void> {
    const journal: Journal = { way, moves, failure: null };
    this.#write(id, way, journal);
    const failure = await this.#play(id, way, journal, false);
    if (failure) throw new Refusal(409, failure.code, failure.message);
  }

  #unfinished() {
    return (['applying', 'undoing'] as const).flatMap((status) => this.#parts.records.withStatus(status));
  }

  async #finishInterrupted(): Promise<void> {
    for (const { id, status } of this.#unfinished()) {
      const journal = this.#parts.records.journalOf(id);
      if (journal) await this.#play(id, journal.way ?? (status === 'undoing' ? 'undo' : 'apply'), journal, true);
    }
  }

  #write(id: string, way: Way, journal: Journal): void {
    this.#parts.records.setStatus(id, WAYS[way].underWay, journal.failure, journal);
    this.#parts.records.sync();
  }

  async #play(id: string, way: Way, journal: Journal, isResumed: boolean): Promise<Problem | null> {
    const { records, mover, audit } = this.#parts;
    const { summary: subject, titles } = records.get(id);
    const losses = journal.failure ? [] : await this.#forward(id, way, journal, isResumed);
    const back = journal.failure && (await takeBack(journal, journal.failure, mover, titles));
    const moved = back ? back.stayed : journal.moves;
    // While any of a change is in place, it can be undone.
    const status = back ? (moved.length > 0 ? 'applied' : WAYS[way].takenBack) : WAYS[way].done;
    const lost: Problem | null = losses.length > 0 ? { code: 'identity_changed', message: lossesTold(losses) } : null;
    records.settle(id, status, back?.problem ?? lost, WAYS[way].from, moved);
    audit.note({ actor: 'bridge', action: 'home.change', subject, outcome: back?.problem.code ?? status });
    return back?.problem ?? null;
  }

  /** Says what could not be kept. A failure goes into the journal. */
  async #forward(id: string, way: Way, journal: Journal, isResumed: boolean): Promise<string[]> {
    const { mover, log } = this.#parts;
    const losses: string[] = [];
    let reached = 0;
    try {
      if (await mover.noteValues(journal.moves)) this.#write(id, way, journal);
      for (const round of mover.rounds(journal.moves)) {
        reached += round.moves.length;
        if (reached > (journal.written ?? 0)) {
          if (await this.#note(round)) {
            // A resumed run skips what the journal calls written, so Home Assistant must have saved that.
            if (journal.written) await mover.flush();
            this.#write(id, way, journal);
          }
          await round.apply(round.moves);
          journal.written = reached;
        }
        // Undo may well bring back something that never loaded.
        losses.push(...(await round.confirm(round.moves, way !== 'undo')));
      }
      await mover.settleValues(journal.moves);
      await mover.flush();
    } catch (err) {
      if (!(err instanceof Refusal)) log.error({ err }, 'A change to the home failed');
      journal.failure = problemOf(err);
      // The run that was interrupted may have come further.
      if (!isResumed) journal.reached = reached;
      this.#write(id, way, journal);
    }
    return losses;
  }

  /** True if there is something new to keep. What an interrupted run noted is from before the move, so it stands. */
  async #note({ moves, note }: Round): Promise<boolean> {
    if (moves.some(({ left }) => left)) return false;
    const noted = await note();
    for (const [at, move] of moves.entries()) move.left = noted[at];
    return noted.some(Boolean);
  }
}
