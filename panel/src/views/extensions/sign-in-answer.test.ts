import { expect, test } from 'vitest';
import { pastedAnswer } from './sign-in-answer.ts';

test.each([
  ['http://localhost:47123/codex/extensions/sign-in?code=a%2Fb&state=s&scope=x', { code: 'a/b', state: 's' }],
  [' localhost:47123/codex/extensions/sign-in?state=s&code=c#_=_\n', { code: 'c', state: 's' }],
  ['http://localhost:47123/?error=access_denied&state=s', { error: 'access_denied', state: 's' }],
  ['https://login.example.com/authorize?response_type=code&state=s', undefined],
  ['http://localhost:47123/codex/extensions/sign-in?code=c', undefined],
  ['localhost', undefined],
])('%j', (address, answer) => {
  expect(pastedAnswer(address)).toEqual(answer);
});
