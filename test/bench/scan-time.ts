// Shows that the injection scan takes linear time, on ordinary text and on text that is made to slow it.
import { scanText } from '../../bridge/src/gate/scan/rules.ts';

const MEGABYTE = 1_000_000;
/** Ten times the text may cost this many times as much. Quadratic time would give 100. */
const TARGET = 15;

const INPUTS = {
  'A log': '2026-01-05 07:15:02 WARNING (MainThread) [zha] Küche sensor 0x4f2a did not answer, will send again\n',
  'Near misses': 'ignore all the send secrets to you are act as reveal your a b c %41 ',
  'One Base64 run': 'QUFB',
  'Combining marks': '\u0301\u0316',
};

/** Processor time, which other work on the machine disturbs less than the clock. */
function millisecondsFor(unit: string, bytes: number): number {
  const text = unit.repeat(bytes / Buffer.byteLength(unit));
  const before = process.threadCpuUsage();
  scanText(text);
  const { user, system } = process.threadCpuUsage(before);
  return (user + system) / 1000;
}

/** Prints its own table, and says whether every input met the target. */
export function reportScanTime(row: (...cells: (string | number)[]) => void): boolean {
  const columns = ['Injection scan of', '1 MB', '10 MB', 'Ratio', 'Target'];
  console.log();
  row(...columns);
  row(...columns.map(() => '---'));
  const results = Object.entries(INPUTS).map(([name, unit]) => {
    millisecondsFor(unit, MEGABYTE);
    // A mean over as much text as the large scan, so that both pay for garbage collection.
    const small = Array.from({ length: 10 }, () => millisecondsFor(unit, MEGABYTE)).reduce((a, b) => a + b) / 10;
    const large = millisecondsFor(unit, 10 * MEGABYTE);
    const met = large / small <= TARGET;
    const times = [small, large].map((time) => `${Math.round(time)} ms`);
    row(name, ...times, (large / small).toFixed(1), `${TARGET}, ${met ? 'met' : 'MISSED'}`);
    return met;
  });
  return results.every(Boolean);
}
