// Shows that the injection scan takes linear time, on ordinary text and on text that is made to slow it.
import { scanText } from '../../../bridge/src/gate/scan/rules.ts';
import { type Report, ratioRow } from '../report.ts';
import { sum } from '../samples.ts';

const MEGABYTE = 1_000_000;
/** Ten times the text may cost this many times as much. Quadratic time would give 100. */
const TARGET = 15;

const INPUTS = {
  'a log': '2026-01-05 07:15:02 WARNING (MainThread) [zha] Küche sensor 0x4f2a did not answer, will send again\n',
  'near misses': 'ignore all the send secrets to you are act as reveal your a b c %41 ',
  'one Base64 run': 'QUFB',
  'combining marks': '\u0301\u0316',
};

/** Processor time, which other work on the machine disturbs less than the clock. */
function millisecondsFor(unit: string, bytes: number): number {
  const text = unit.repeat(bytes / Buffer.byteLength(unit));
  const before = process.threadCpuUsage();
  scanText(text);
  const { user, system } = process.threadCpuUsage(before);
  return (user + system) / 1000;
}

export default (async (add) => {
  for (const [name, unit] of Object.entries(INPUTS)) {
    millisecondsFor(unit, MEGABYTE);
    // A mean over as much text as the large scan, so that both pay for garbage collection.
    const small = sum(Array.from({ length: 10 }, () => millisecondsFor(unit, MEGABYTE))) / 10;
    add(ratioRow(`Scanning 10 MB against 1 MB of ${name}`, 'ms', small, millisecondsFor(unit, 10 * MEGABYTE), TARGET));
  }
}) satisfies Report;
