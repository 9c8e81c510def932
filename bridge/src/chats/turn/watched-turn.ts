import type { Watchdog, WatchedTurn } from '../../codex/runaway/watchdog.ts';
import type { Thread } from '../../codex/thread.ts';
import type { Problem } from '../../contract/common.ts';

interface Parts extends Pick<WatchedTurn, 'scratch' | 'writes'> {
  thread: Thread;
  control: AbortController;
  /** Puts it in the transcript. */
  show(problem: Problem): void;
}

/** Passes the watchdog's news on to the person and the model. Dispose of it once the turn has ended. */
export function watchTurn(watchdog: Watchdog, { thread, control, show, ...place }: Parts) {
  // A Codex that has gone has no model to tell.
  const inform = ({ code, message }: Problem) => thread.inform(`${message} (${code})`).catch(() => {});
  let failure: Problem | undefined;
  const { observe, end } = watchdog.follow({
    ...place,
    tell(problem) {
      void inform(problem);
      try {
        show(problem);
      } catch (error) {
        control.abort(error);
      }
    },
    fail(refusal) {
      failure = refusal;
      control.abort(refusal);
    },
  });
  return {
    observe,
    async [Symbol.asyncDispose]() {
      end(control.signal.aborted);
      // Not earlier: Codex forgets what an interrupted turn had not read yet.
      if (failure) await inform(failure);
    },
  };
}
