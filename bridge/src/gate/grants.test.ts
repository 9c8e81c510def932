import { expect, test } from 'vitest';
import { Database } from '../store/database.ts';
import { grantsSchema } from './grants.ts';

test('domain grants of 0.1.0 are kept, and say what they cover now', () => {
  const db = new Database(':memory:');
  const [first, ...later] = grantsSchema.migrations;
  db.exec(first);
  for (const domain of ['switch', 'valve', 'cover', 'light']) {
    db.run("INSERT INTO grants VALUES (:domain, 'home', '', 'home_domain:' || :domain, 'Old', 0, NULL, '')", {
      domain,
    });
  }
  for (const migration of later) db.exec(migration);
  expect(db.all('SELECT label FROM grants ORDER BY rowid').map(({ label }) => label)).toEqual([
    'No effect: allow each switch by name instead',
    'No effect: allow each valve by name instead',
    'Control every blind, curtain, shutter, awning, damper and window',
    'Old',
  ]);
});
