import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from './migrate.ts';
import { Restore, restoreSchema } from './restore.ts';
import { StateFiles } from './state-files.ts';

const GRANTS = {
  feature: 'grants',
  migrations: ["CREATE TABLE grants (state TEXT); INSERT INTO grants VALUES ('on')"],
};

function dataFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'restore-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = new StateFiles(folder);
  const db = openDatabase(files.database, [restoreSchema, GRANTS]);
  const states = () => db.all('SELECT state FROM grants').map(({ state }) => state);
  function start(dropStaleWork = () => {}) {
    const hold = {
      kind: 'grants',
      title: 'Grants',
      count: () => states().filter((state) => state === 'held').length,
      suspend: () => db.run("UPDATE grants SET state = 'held'"),
      resume: () => db.run("UPDATE grants SET state = 'on'"),
      discard: () => db.run("DELETE FROM grants WHERE state = 'held'"),
    };
    const restore = new Restore(
      db,
      () => {},
      () => [hold],
    );
    restore.start(files, dropStaleWork);
    return restore;
  }
  return { start, states, loseMarker: () => rmSync(join(folder, 'not-from-backup')) };
}

test.each([
  ['resume', ['on']],
  ['discard', []],
])('consent is held through restarts until the review says %s', (decision, after) => {
  const { start, states, loseMarker } = dataFolder();
  start();
  expect(start().current).toEqual({ restored_at: null, held: [] });
  loseMarker();
  start();
  const restore = start();
  expect(restore.current.held).toEqual([{ kind: 'grants', title: 'Grants', count: 1 }]);
  expect(() => restore.review({ decisions: {} })).toThrow(/resume or discard for grants/);
  expect(restore.review({ decisions: { grants: decision } })).toEqual({ restored_at: null, held: [] });
  expect(() => restore.review({ decisions: { grants: decision } })).toThrow(/No restore/);
  start();
  expect(states()).toEqual(after);
});

test('a start that fails halfway through a restore leaves it for the next', () => {
  const { start, states, loseMarker } = dataFolder();
  start();
  loseMarker();
  expect(() => start(() => JSON.parse(''))).toThrow();
  start();
  expect(states()).toEqual(['held']);
});
