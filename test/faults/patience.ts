import { setTimeout as sleep } from 'node:timers/promises';
import { Broken, type Promised } from './ledger.ts';

const POLL_MS = 50;
const PATIENCE_MS = 90_000;

let outages = 0;
let renewed = 0;

export function renewPatience(): void {
  renewed = Date.now();
}

/** No wait runs out during an outage that the run itself makes, and each starts afresh at its end. */
export async function outage(work: () => Promise<void>): Promise<void> {
  outages++;
  try {
    await work();
  } finally {
    outages--;
    renewPatience();
  }
}

/** Polls until `probe` gives something truthy. Giving up breaks this promise. */
export async function eventually<T>(promise: Promised, what: string, probe: () => T | Promise<T>) {
  const began = Date.now();
  while (outages > 0 || Date.now() - Math.max(began, renewed) < PATIENCE_MS) {
    const value = await probe();
    if (value) return value as Exclude<T, false | null | undefined | 0 | ''>;
    await sleep(POLL_MS);
  }
  throw new Broken(promise, `Gave up waiting for ${what}`);
}
