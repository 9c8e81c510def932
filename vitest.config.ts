import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

// Tests wait on conditions, so these only bound a hang. They allow for a busy machine.
const patience = { testTimeout: 120_000, hookTimeout: 240_000, expect: { poll: { timeout: 60_000 } } };

const SLOWEST_FIRST = [
  'test/jobs',
  'test/faults',
  'test/release',
  'test/browser',
  'test/home',
  'test/native',
  'test',
  '',
];
const rank = ({ moduleId }: TestSpecification) =>
  SLOWEST_FIRST.findIndex((folder) => moduleId.startsWith(join(import.meta.dirname, folder)));

/** A new checkout's files would go by size, and the run would end with one short, slow file and the other cores idle. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    ...patience,
    include: ['{bridge,dev,panel,test}/**/*.test.ts'],
    // One more than the cores, to use the time in which another waits for a timer or the disk.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SlowestFirst },
  },
});
