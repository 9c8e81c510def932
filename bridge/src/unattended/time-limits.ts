import type { TurnQueue } from '../chats/turn/queue.ts';
import type { Log } from '../contract/log.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';

interface Parts {
  feed: Feed;
  log: Log;
  queue: Pick<TurnQueue, 'stop'>;
}

/** Stops turns that take too long. */
export class TimeLimits {
  readonly #parts: Parts;
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #stopping = new Set<string>();

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.feed.on('turn.updated', ({ turn }) => {
      if (!turn.ended_at) return;
      clearTimeout(this.#timers.get(turn.id));
      this.#timers.delete(turn.id);
    });
  }

  /** A turn keeps its first limit. `onReached` is called before the turn is stopped. */
  set(turnId: string, ms: number, onReached?: () => void): void {
    if (this.#timers.has(turnId)) return;
    this.#timers.set(turnId, setTimeout(() => this.#stop(turnId, onReached), ms).unref());
  }

  /** True until everyone has heard of the turn's end. */
  isReached(turnId: string): boolean {
    return this.#stopping.has(turnId);
  }

  async #stop(turnId: string, onReached?: () => void): Promise<void> {
    this.#stopping.add(turnId);
    try {
      onReached?.();
      await this.#parts.queue.stop(turnId);
    } catch (err) {
      // It is refused only when the turn has ended already.
      if (!(err instanceof Refusal)) this.#parts.log.warn({ err }, 'A turn could not be stopped at its time limit');
    } finally {
      this.#stopping.delete(turnId);
      this.#timers.delete(turnId);
    }
  }
}
