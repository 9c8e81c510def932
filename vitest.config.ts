import { defineConfig } from 'vitest/config';

// Tests wait on conditions, so these only bound a hang. They allow for a busy machine.
const patience = { testTimeout: 120_000, hookTimeout: 240_000, expect: { poll: { timeout: 60_000 } } };

export default defineConfig({
  test: {
    ...patience,
    include: ['{bridge,dev,panel,test}/**/*.test.ts'],
    // A worker mostly waits for the processes that it started, so a core need not be kept free.
    maxWorkers: '100%',
  },
});
