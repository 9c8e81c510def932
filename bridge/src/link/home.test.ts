import { afterEach, expect, test, vi } from 'vitest';
import { Feed } from '../events/feed.ts';
import { Home } from './home.ts';
import { applyDelta } from './home-snapshot.ts';
import type { SnapshotDelta } from './wire/snapshot.ts';

afterEach(() => void vi.useRealTimers());

function link(home = new Home(new Feed())) {
  const sent: { type: string; id: number }[] = [];
  const wire = { send: (message: string) => void sent.push(JSON.parse(message)) };
  const status = { access: 'read' as const, time_zone: 'Europe/Oslo', ha_version: '1', app_logs: [], broken: {} };
  home.receive(wire, { type: 'home_status', status, offered: ['get_states'] });
  return { home, wire, sent };
}

test('a dropped link fails what is pending, and offers nothing', async () => {
  const { home, wire } = link();
  expect([home.works('get_states'), home.works('get_states', 'trace/get')]).toEqual([true, false]);
  const pending = home.command({ type: 'get_states' });
  home.disconnect(wire);
  await expect(pending).rejects.toMatchObject({ code: 'home_disconnected' });
  await expect(home.snapshot()).rejects.toMatchObject({ code: 'home_offline' });
  expect(home.works('get_states')).toBe(false);
});

test('an old link that closes late leaves the new one working', async () => {
  const old = link();
  const { home, wire } = link(old.home);
  const pending = home.operation('app_log', { slug: 'mosquitto' });
  home.receive(old.wire, { type: 'home_result', id: 1, result: { text: 'old' } });
  home.disconnect(old.wire);
  home.receive(wire, { type: 'home_result', id: 1, result: { text: 'new' } });
  expect(await pending).toEqual({ text: 'new' });
});

test('a request that gets no answer is withdrawn', async () => {
  vi.useFakeTimers();
  const { home, sent } = link();
  const pending = home.operation('snapshot', { since: null });
  vi.runAllTimers();
  await expect(pending).rejects.toMatchObject({ code: 'home_timeout' });
  expect(sent.at(-1)).toEqual({ type: 'home_cancel', id: 1 });
});

test('a request past the limit is not sent', async () => {
  const { home, sent } = link();
  await expect(
    home.operation('yaml_state', { sealed: ['é'.repeat(5_000_000)], expected: 'before' }),
  ).rejects.toMatchObject({
    code: 'too_large',
  });
  expect(sent).toEqual([]);
});

test('a delta leaves the earlier snapshot as it was', () => {
  const delta = (whole: boolean, changed: object, removed: string[] = []) =>
    ({
      whole,
      tables: { states: { changed, removed }, areas: { changed: {}, removed: [] } },
    }) as unknown as SnapshotDelta;
  const first = applyDelta(undefined, delta(true, { a: 1, b: 1 }));
  const second = applyDelta(first, delta(false, { c: 2 }, ['a']));
  expect(Object.fromEntries(first.states)).toEqual({ a: 1, b: 1 });
  expect(Object.fromEntries(second.states)).toEqual({ b: 1, c: 2 });
  expect(second.areas).toBe(first.areas);
  expect([...applyDelta(second, delta(true, { d: 1 })).states.keys()]).toEqual(['d']);
});
