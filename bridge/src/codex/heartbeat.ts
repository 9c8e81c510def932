import type { Connection } from './connection.ts';

const BEAT_MS = 5000;
/** Counted, not timed: a stall of the whole machine is one beat, and so is not held against Codex. */
const MOST_MISSED = 6;

/** Calls `frozen` once Codex has left a trivial question unanswered for half a minute. Ends with the connection. */
export function watchHeartbeat(codex: Pick<Connection, 'request' | 'closed'>, frozen: () => void): void {
  let missed = 0;
  const answered = () => {
    missed = 0;
  };
  const timer = setInterval(() => {
    if (missed === 0) codex.request('thread/loaded/list', { limit: 1 }).then(answered, answered);
    if (missed++ === MOST_MISSED) frozen();
  }, BEAT_MS).unref();
  void codex.closed.then(() => clearInterval(timer));
}
