import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 50;
const PATIENCE_MS = 90_000;

type Truthy<T> = Exclude<T, false | null | undefined | 0 | ''>;

/** Polls until `probe` gives something truthy, and returns it. Patient enough for a busy machine. */
export async function until<T>(what: string, probe: () => T | Promise<T>): Promise<Truthy<T>> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const value = await probe();
    if (value) return value as Truthy<T>;
    await sleep(POLL_MS);
  }
  throw new Error(`Gave up waiting for ${what}`);
}
