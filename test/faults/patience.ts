import { until } from '../stack/wait.ts';
import { Broken, type Promised } from './ledger.ts';

/** Waits as `until` does. Giving up breaks this promise. */
export function eventually<T>(promise: Promised, what: string, probe: () => T | Promise<T>) {
  return until(what, probe).catch((error: Error) => {
    throw error.message === `Gave up waiting for ${what}` ? new Broken(promise, error.message) : error;
  });
}
