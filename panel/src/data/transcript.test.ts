import { setImmediate as settled } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Transcript } from './transcript.ts';

const item = (position, text = '') => ({ id: `i${position}`, chat_id: 'c', position, kind: 'assistant', text });
const updated = (seq, item) => ({ type: 'item.updated', seq, item });
const delta = (seq, offset, text) => ({ type: 'item.delta', seq, chat_id: 'c', item_id: 'i5', offset, text });
const page = (seq, items, next_cursor = null) => ({ seq, items, next_cursor });

function setUp() {
  const requests = [];
  const request = (url) =>
    new Promise((resolve, reject) =>
      requests.push({ path: url.replace('/api/codex_bridge/v1/', ''), resolve, reject }),
    );
  const transcript = new Transcript({ request }, 'c');
  const answer = (value, request = requests.at(-1)) => settled(request.resolve({ json: () => value }));
  transcript.load();
  return { transcript, requests, answer, texts: () => transcript.items.map(({ text }) => text) };
}

test('events that overtake a page are applied once', async () => {
  const { transcript, answer, texts } = setUp();
  for (const event of [updated(1, item(5)), delta(2, 0, 'ab'), delta(3, 2, 'cd')]) transcript.receive(event);
  await answer(page(2, [item(5, 'ab')]));
  expect(texts()).toEqual(['abcd']);
});

test('events that trail a page do not undo or repeat it', async () => {
  const { transcript, answer, texts } = setUp();
  await answer(page(2, [item(5, 'ab')]));
  for (const event of [updated(1, item(5)), delta(3, 0, 'abcd')]) transcript.receive(event);
  expect(texts()).toEqual(['abcd']);
});

test('a gap in the text is fetched rather than shown', async () => {
  const { transcript, answer, texts } = setUp();
  await answer(page(1, [item(5, 'ab')]));
  transcript.receive(delta(3, 4, 'ef'));
  expect(texts()).toEqual(['ab']);
  await answer(page(3, [item(5, 'abcdef')]));
  expect(texts()).toEqual(['abcdef']);
});

test('an older page goes first, with what changed on its way', async () => {
  const { transcript, requests, answer, texts } = setUp();
  await answer(page(1, [item(5, 'new')], 'a&b'));
  transcript.loadMore();
  transcript.receive(updated(2, item(4, 'finished')));
  expect(texts()).toEqual(['new']);
  await answer(page(1, [item(4, 'running')]));
  expect(requests[1].path).toBe('chats/c/items?cursor=a%26b');
  expect(texts()).toEqual(['finished', 'new']);
});

test('a slow answer does not replace a newer one', async () => {
  const { transcript, requests, answer, texts } = setUp();
  transcript.connected(false);
  await answer(page(9, [item(5, 'new')]));
  await answer(page(1, [item(5, 'old')]), requests[0]);
  expect(texts()).toEqual(['new']);
});

test('a failed load is repeated on reconnecting, and a good one is not', async () => {
  const { transcript, requests, answer } = setUp();
  await settled(requests[0].reject(new TypeError('offline')));
  expect(transcript.problem?.code).toBe('network');
  transcript.connected(true);
  await answer(page(1, []));
  transcript.connected(true);
  expect([requests.length, transcript.problem]).toEqual([2, undefined]);
});

test('another chat’s items are ignored', async () => {
  const { transcript, answer, texts } = setUp();
  await answer(page(1, []));
  transcript.receive(updated(2, { ...item(1), chat_id: 'other' }));
  expect(texts()).toEqual([]);
});

const range = (from, count) => Array.from({ length: count }, (_, at) => item(from + at));
const positions = ({ items }) => items.map(({ position }) => position);

test('paging back drops the newest, and paging on fetches them again with no gap', async () => {
  const { transcript, requests, answer } = setUp();
  await answer(page(1, range(101, 300), '101'));
  const older = transcript.loadMore();
  await answer(page(1, range(1, 100)));
  await older;
  transcript.receive(updated(2, item(401)));
  expect(positions(transcript)).toEqual(positions({ items: range(1, 300) }));
  transcript.loadNewer();
  transcript.receive(updated(3, item(402)));
  await answer({ ...page(2, range(301, 101)), has_newer: false });
  expect(requests.at(-1).path).toBe('chats/c/items?after=300');
  expect(positions(transcript)).toEqual(positions({ items: range(103, 300) }));
  transcript.loadMore();
  expect(requests.at(-1).path).toBe('chats/c/items?cursor=103');
});

test('what is being read outlasts new items and missed events', async () => {
  const { transcript, requests, answer } = setUp();
  await answer(page(1, range(1, 300)));
  transcript.reading = 'i1';
  transcript.receive(updated(2, item(301)));
  expect([transcript.items[0].id, transcript.items.length, transcript.hasNewer]).toEqual(['i1', 300, true]);
  transcript.connected(false);
  expect(requests.at(-1).path).toBe('chats/c/items?around=i1');
});
