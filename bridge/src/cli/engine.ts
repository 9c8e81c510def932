// V8's settings for a process that mostly waits, on a machine with little memory.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const SETTLE_AFTER_MS = 500;

/** Start-up code runs once, so compiling it would only take memory. The top optimiser stays off: it takes 5 MB. */
export function beginStartUp(): void {
  setFlagsFromString('--optimize-for-size --no-turbofan --no-maglev --no-sparkplug');
}

/** The collection takes a tenth of a start, so it waits until the Bridge has had time to say that it is ready. */
export const endStartUp = (): void => void setTimeout(settle, SETTLE_AFTER_MS).unref();

/** Drops start-up's garbage and bytecode, which an idle process would keep, and compiles what is hot from now on. */
function settle(): void {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')({ type: 'major', execution: 'sync', flavor: 'last-resort' });
  setFlagsFromString('--no-expose-gc --maglev --sparkplug');
}
