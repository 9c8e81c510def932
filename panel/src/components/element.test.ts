import { expect, test } from 'vitest';
import { Action } from './element.ts';

test('while an action runs, a second click is ignored and queued work waits, hiding no failure', async () => {
  const action = new Action({ requestUpdate() {} });
  const first = Promise.withResolvers<void>();
  const ran: string[] = [];
  action.run(() => first.promise);
  await action.run(async () => ran.push('second click'));
  action.queue(async () => ran.push('one'));
  action.queue(async () => ran.push('two'));
  expect([action.busy, ran]).toEqual([true, []]);

  first.reject(new Error('Refused'));
  await action.done;
  expect([action.busy, ran]).toEqual([false, ['one', 'two']]);
  expect(action.problem).toBeDefined();
  await action.queue(async () => {});
  expect(action.problem).toBeUndefined();
});
