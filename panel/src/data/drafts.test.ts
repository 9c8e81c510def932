import { expect, test } from 'vitest';
import { Drafts } from './drafts.ts';

function storage() {
  const map = new Map();
  return {
    getItem: (key) => map.get(key),
    setItem: (key, value) => map.set(key, value),
    removeItem: (key) => map.delete(key),
  };
}

test('a draft and its key outlive the page, for that user alone', () => {
  const kept = storage();
  const drafts = new Drafts(kept, 'ann:');
  drafts.write('new', ' two\nlines');
  const draft = drafts.get('new');
  drafts.move('new', 'c');
  expect(new Drafts(kept, 'ann:').get('c')).toEqual(draft);
  expect(new Drafts(kept, 'ann:').get('new').text).toBe('');
  expect(new Drafts(kept, 'bob:').get('c').text).toBe('');
});

test('sending keeps what was typed meanwhile, under a new key', () => {
  const drafts = new Drafts(storage(), '');
  drafts.write('c', 'yes');
  const sent = drafts.get('c');
  drafts.write('c', 'yesyes');
  drafts.sent('c', sent);
  expect(drafts.get('c').text).toBe('yes');
  expect(drafts.get('c').key).not.toBe(sent.key);
});

test('a full storage loses nothing on the page', () => {
  const setItem = () => {
    throw new Error('QuotaExceededError');
  };
  const drafts = new Drafts({ ...storage(), setItem }, '');
  drafts.write('c', 'long');
  expect(drafts.get('c').text).toBe('long');
});
