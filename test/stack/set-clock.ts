// Loaded into a Bridge with `--import`. It shifts the process's wall clock as the file named by CLOCK_FILE says.
import { readFileSync } from 'node:fs';

export interface ClockSetting {
  offset: number;
  /** Timers of exactly this length fire at once. */
  hurried?: number | undefined;
}

const setting = (): ClockSetting => JSON.parse(readFileSync(process.env.CLOCK_FILE ?? '', 'utf8'));
const realNow = Date.now;

Date.now = () => realNow() + setting().offset;
globalThis.Date = new Proxy(Date, {
  construct: (real, args, subclass) => Reflect.construct(real, args.length > 0 ? args : [Date.now()], subclass),
});
globalThis.setTimeout = new Proxy(setTimeout, {
  apply: (real, self, [callback, delay, ...args]) =>
    Reflect.apply(real, self, [callback, delay && delay === setting().hurried ? 0 : delay, ...args]),
});
