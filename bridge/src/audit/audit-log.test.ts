import { appendFileSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { rotationCheck } from '../checkup/housekeeping-checks.ts';
import { openDatabase } from '../store/migrate.ts';
import { titlesOf } from './actions.ts';
import { AuditLog } from './audit-log.ts';
import { listEntries } from './audit-reader.ts';
import { seal, unseal } from './chain.ts';
import { auditSchema, readHead, writeHead } from './head.ts';

const names = { titles: titlesOf([]), chat() {}, project() {}, grant() {} };
const event = (subject = 'x') => ({ actor: 'bridge', action: 'tool.call', subject });

/** Three entries fill a file. */
function logOf(count) {
  const data = mkdtempSync(join(tmpdir(), 'audit-'));
  onTestFinished(() => rmSync(data, { recursive: true }));
  const db = openDatabase(':memory:', [auditSchema]);
  const log = new AuditLog(data, db, { error() {} }, () => {}, { segmentBytes: 650, segments: 2 });
  const add = (more) => {
    for (let n = 0; n < more; n++) log.record(event());
  };
  add(count);
  const path = (segment) => log.segments.pathOf(segment);
  const edit = (segment, change) => writeFileSync(path(segment), change(readFileSync(path(segment), 'utf8')));
  return { data, db, log, add, path, edit };
}

function resealLast(text) {
  const lines = text.trimEnd().split('\n');
  const { prev, hash: _, ...entry } = unseal(lines.pop());
  return `${lines.join('\n')}\n${seal({ ...entry, subject: 'y' }, prev).line}`;
}

test.each([
  ['an edit', ({ edit }) => edit(4, (text) => text.replace('"x"', '"y"'))],
  ['an edit with a fresh hash', ({ edit }) => edit(4, resealLast)],
  ['an edit of the last entry with a fresh hash', ({ edit }) => edit(7, resealLast)],
  ['a deleted line', ({ edit }) => edit(4, (text) => text.replace(/.*\n/, ''))],
  ['a deleted last line', ({ edit }) => edit(7, (text) => text.replace(/.*\n$/, ''))],
  ['a cut inside the last line', ({ edit }) => edit(7, (text) => text.slice(0, -9))],
  ['an emptied file', ({ path }) => truncateSync(path(7))],
  ['a deleted first file', ({ path }) => rmSync(path(1))],
  ['a deleted folder', ({ log }) => rmSync(log.segments.folder, { recursive: true })],
])('%s is found, outlasts later entries, and ends with an audited acknowledgement', async (_name, tamper) => {
  const made = logOf(8);
  const { log, add } = made;
  expect(log.segments.list()).toEqual([1, 4, 7]);
  expect(await log.damage()).toBeUndefined();
  tamper(made);
  expect(await log.damage()).toBeDefined();
  add(2);
  const subject = await log.damage();
  expect(subject).toBeDefined();
  await log.acknowledge({ id: '1', name: 'Admin', attended: true });
  expect(await log.damage()).toBeUndefined();
  const { items } = await listEntries(log.segments, { limit: 1 }, names);
  expect(items).toMatchObject([{ actor: 'Admin', action: 'audit.acknowledge', subject }]);
  await expect(log.acknowledge('bridge')).rejects.toMatchObject({ code: 'audit_intact' });
});

test.each([0, 2, 3].flatMap((before) => [0, 1, 5].map((ahead) => [before, ahead])))(
  'a head at %i, %i behind a log with a torn end, raises no alarm',
  async (before, ahead) => {
    const { db, log, add, path } = logOf(1);
    add(before);
    const head = readHead(db);
    add(ahead);
    writeHead(db, head);
    appendFileSync(path(log.segments.list().at(-1)), '{"seq":');
    expect(await log.damage()).toBeUndefined();
    add(1);
    expect(await log.damage()).toBeUndefined();
    expect(readHead(db).seq).toBe(before + ahead + 2);
  },
);

test('rotation drops old files, but not during a backup and not over damage', async () => {
  const { data, log, add, path } = logOf(10);
  const check = rotationCheck(log, 2);
  writeFileSync(join(data, 'backup.sqlite'), '');
  (await check.run()).fix();
  expect(log.segments.list()).toEqual([1, 4, 7, 10]);
  rmSync(join(data, 'backup.sqlite'));
  (await check.run()).fix();
  expect(log.segments.list()).toEqual([7, 10]);
  expect(await log.damage()).toBeUndefined();
  expect((await check.run()).status).toBe('pass');
  add(6);
  rmSync(path(7));
  expect(await check.run()).toEqual({ status: 'fail', message: expect.any(String) });
});

test('pages cover every entry once, and read a bounded number of files', async () => {
  const { log } = logOf(40);
  const seen = [];
  let cursor: string | undefined;
  do {
    const page = await listEntries(log.segments, { limit: 7, cursor }, names);
    seen.push(...page.items.map(({ seq }) => seq));
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  expect(seen).toEqual(Array.from({ length: 40 }, (_, index) => 40 - index));
  const reads = vi.spyOn(log.segments, 'lines');
  expect(await listEntries(log.segments, { limit: 7, q: 'absent' }, names)).toEqual({ items: [], next_cursor: '19' });
  expect(reads).toHaveBeenCalledTimes(8);
});

test('a subject is redacted and bounded, and cannot forge a line', async () => {
  const { log, path } = logOf(0);
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  log.record(event(`git clone ${secret}\n{"seq":2}\n${'long '.repeat(100_000)}`));
  const text = readFileSync(path(1), 'utf8');
  expect(text).not.toContain(secret);
  expect(text.length).toBeLessThan(1000);
  expect(await log.segments.lines(1)).toHaveLength(1);
});
