import { expect, test } from 'vitest';
import { mayBeEntityId, splitEntityIds } from './entities.ts';

const found = (text: string) => splitEntityIds(text).filter((_, index) => index % 2);

test('ids are found among words and punctuation, and no text is lost', () => {
  const text = 'Is light.hall_2 on (see sensor.0x00_lux)? Ask lock.front.';
  expect(found(text)).toEqual(['light.hall_2', 'sensor.0x00_lux', 'lock.front']);
  expect(splitEntityIds(text).join('')).toBe(text);
});

test.each(['e.g. 3.5', 'config/light.yaml', 'me@light.hall', 'states.light.hall.state', 'light.hall-2', 'Light.hall'])(
  '%s holds no id',
  (text) => expect(found(text)).toEqual([]),
);

test('code counts only when all of it is an id', () => {
  expect(['light.hall', 'turn light.hall on', ''].map(mayBeEntityId)).toEqual([true, false, false]);
});
