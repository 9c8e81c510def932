import { expect, test } from 'vitest';
import { isOn, type Switch, turned } from './policy.ts';

const files: Switch = { name: 'files', group: 'files' };
const edit: Switch = { name: 'apply_patch', group: 'files' };

test('deny beats allow, which beats the profile', () => {
  expect(isOn({ profile: 'minimal', allow: [], deny: [] }, edit)).toBe(false);
  expect(isOn({ profile: 'minimal', allow: ['files'], deny: [] }, edit)).toBe(true);
  expect(isOn({ allow: ['apply_patch'], deny: ['files'] }, edit)).toBe(false);
});

test('a group takes its tools along, and leaves other names alone', () => {
  const off = turned({ profile: 'minimal', allow: ['apply_patch', 'web'], deny: [] }, files, false, [edit]);
  expect(off).toEqual({ profile: 'minimal', allow: ['web'], deny: [] });
  expect(turned({ allow: [], deny: ['apply_patch', 'web'] }, files, true, [edit])).toEqual({
    allow: [],
    deny: ['web'],
  });
});
