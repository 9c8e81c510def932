import type { Audit } from '../../audit/audit.ts';
import type { Problem } from '../../contract/common.ts';
import type { Log } from '../../contract/log.ts';
import { problemOf, Refusal } from '../../contract/refusal.ts';
import type { Hold } from '../../store/restore.ts';
import { retryIfDiskFull } from '../../store/retry.ts';
import type { Journal, Records } from './records.ts';
import { type Move, type Mover, reversed } from './steps.ts';

type Phase = 'applying' | 'undoing';
const PHASES: Phase[] = ['applying', 'undoing'];
const ENDINGS = {
  applying: { done: 'applied', takenBack: 'failed' },
  undoing: { done: 'undone', takenBack: 'applied' },
} as const;

const RESTORED: Problem = {
  code: 'restored_midway',
  message: 'This was under way when the restored backup was made, so some of it may not be in place.',
};

interface Parts {
  records: Records;
  mover: Pick<Mover, 'move' | 'reload' | 'stateOf'>;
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
      for (const { id } of this.#unfinished()) this.#parts.records.setStatus(id, 'applied', RESTORED);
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
  async run(id: string, phase: Phase, moves: Move[]): Promise<void> {
    const journal = { moves, failure: null };
    this.#write(id, phase, journal);
    const failure = await this.#play(id, phase, journal);
    if (failure) throw new Refusal(409, failure.code, failure.message);
  }

  #unfinished() {
    return PHASES.flatMap((phase) => this.#parts.records.withStatus(phase).map(({ id }) => ({ id, phase })));
  }

  async #finishInterrupted(): Promise<void> {
    for (const { id, phase } of this.#unfinished()) {
      const journal = this.#parts.records.journalOf(id);
      if (journal) await this.#play(id, phase, journal);
    }
  }

  #write(id: string, phase: Phase, journal: Journal): void {
    this.#parts.records.setStatus(id, phase, journal.failure, journal);
    this.#parts.records.sync();
  }

  async #play(id: string, phase: Phase, { moves, failure: earlier }: Journal): Promise<Problem | null> {
    const { records, audit } = this.#parts;
    let failure = earlier ?? (await this.#forward(moves, phase));
    if (failure) {
      this.#write(id, phase, { moves, failure });
      failure = { ...failure, message: `${failure.message} ${await this.#back(moves, failure)}` };
    }
    const status = ENDINGS[phase][failure ? 'takenBack' : 'done'];
    records.setStatus(id, status, failure);
    const subject = records.get(id).summary;
    audit.note({ actor: 'bridge', action: 'home.change', subject, outcome: failure?.code ?? status });
    return failure;
  }

  async #forward(moves: Move[], phase: Phase): Promise<Problem | null> {
    const { mover, log } = this.#parts;
    try {
      for (const move of moves) await mover.move(move);
      // Undo may well bring back something that never loaded.
      await mover.reload(moves, phase === 'applying');
      return null;
    } catch (err) {
      if (!(err instanceof Refusal)) log.error({ err }, 'A change to the home failed');
      return problemOf(err);
    }
  }

  /** Says how it left the home. Throws, and so keeps the journal, while Home Assistant is out of reach. */
  async #back(moves: Move[], failure: Problem): Promise<string> {
    const { mover } = this.#parts;
    const back = reversed(moves);
    const troubles = new Set<string>();
    const attempt = (work: Promise<void>) =>
      work.catch((error) => {
        if (error instanceof Refusal && error.status < 502) return void troubles.add(error.message);
        const message = `${failure.message} Everything will be put back once Home Assistant answers again.`;
        throw new Refusal(503, 'change_interrupted', message, { cause: error });
      });
    // What somebody else has changed meanwhile is theirs.
    const takeBack = async (move: Move) =>
      void ((await mover.stateOf(move.step)) === 'changed' || (await mover.move(move)));

    for (const move of back) await attempt(takeBack(move));
    if (troubles.size > 0) return `Not everything could be put back: ${[...troubles].join(' ')}`;
    await attempt(mover.reload(back, false));
    return troubles.size > 0 ? 'Everything was put back, but could not be reloaded.' : 'Everything was put back.';
  }
}
