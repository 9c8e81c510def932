import { expect, test } from 'vitest';
import { Database } from './database.ts';

test('an effect waits for the commit, and is dropped if that fails', () => {
  using db = new Database(':memory:');
  db.exec('CREATE TABLE parts (id INTEGER PRIMARY KEY, whole REFERENCES parts DEFERRABLE INITIALLY DEFERRED)');
  const told = [];
  const add = (id, whole) =>
    db.transaction(() => {
      db.run('INSERT INTO parts VALUES (:id, :whole)', { id, whole });
      db.transaction(() => db.afterCommit(() => told.push(id)));
      expect(told).not.toContain(id);
    });
  expect(() => add(1, 99)).toThrow(/FOREIGN KEY/);
  add(2, 2);
  db.afterCommit(() => told.push('at once'));
  expect(told).toEqual([2, 'at once']);
});
