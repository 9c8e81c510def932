import { expect, test } from 'vitest';
import type { Played } from '../../link/wire/rehearsal.ts';
import { timelineOf } from './timeline.ts';

test('runs on either side of the home’s midnight fall into different parts, whenever the week began', () => {
  const started_at = '2026-06-01T23:20:00+05:30';
  const runs = [39, 41].map((minutes) => ({ item: 'automation:a', ended: 'finished', after_seconds: minutes * 60 }));
  const counts = { endings: { 'automation:a': { finished: 2 } } };
  const played = { started_at, seconds: 7 * 86_400, runs, counts } as unknown as Played;
  const timeline = timelineOf('automation:a', null, played, 'Asia/Kolkata');
  expect(timeline).toMatchObject({ start: '2026-06-01T17:30:00.000Z', end: '2026-06-08T17:50:00.000Z' });
  expect(timeline?.after?.ran).toEqual([1, 1, ...Array(167).fill(0)]);
});
