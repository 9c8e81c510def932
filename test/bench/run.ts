// Runs the named reports, or all, and prints one Markdown table. Exits with 1 if a target is missed.
import { globSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { basename, join } from 'node:path';
import { compare } from './compare.ts';
import type { Measure } from './measure.ts';
import type { Report, Row } from './report.ts';

/** It waits for ten minutes, which the others can use. */
const FIRST = 'idle-writes';

const files = new Map(
  globSync(join(import.meta.dirname, '{measures,reports}/*.ts')).map((file) => [basename(file, '.ts'), file]),
);
const known = [...files.keys()].sort();
const chosen = process.argv.length > 2 ? process.argv.slice(2) : [...new Set([FIRST, ...known])];
if (chosen.some((name) => !files.has(name))) {
  console.error(`Choose from: ${known.join(', ')}`);
  process.exit(2);
}

const line = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

function print(name: string, { title, baseline = '', result, ratio, target }: Row): void {
  const verdict = target ? `${target.text}, ${target.met ? 'met' : 'MISSED'}` : '';
  line(title, baseline, result, ratio?.toFixed(2) ?? '', verdict, `\`${name}\``);
  if (target?.met === false) process.exitCode = 1;
}

console.log(`${availableParallelism()} cores, ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)} at the start\n`);
const columns = ['Measure', 'Baseline', 'Result', 'Ratio', 'At most', 'Name'];
line(...columns);
line(...columns.map(() => '---'));

const pending: Promise<void>[] = [];
for (const name of chosen) {
  // One that breaks must not cost the others their figures.
  const fail = (error: unknown) => {
    console.error(`${name} failed:`, error);
    process.exitCode = 1;
  };
  const given: Report | Measure = (await import(files.get(name) ?? '')).default;
  const report = typeof given === 'function' ? given : compare(given);
  await using parts = new AsyncDisposableStack();
  const add = (row: Row | Promise<Row>) => pending.push(Promise.resolve(row).then((done) => print(name, done), fail));
  await report(add, parts).catch(fail);
}
await Promise.all(pending);
