import { expect, test } from 'vitest';
import { groupByCause } from '../../home/read/logs.ts';
import { checked } from './requests.ts';

const logged = { name: 'a', message: ['b'], level: 'ERROR', exception: '', count: 2, timestamp: 1, first_occurred: 1 };

test('an answer is passed on whole, with fields that a later version adds', () => {
  const answer = [{ ...logged, novel: { deep: true } }];
  expect(checked('system_log/list', answer)).toBe(answer);
  expect(answer).toEqual([{ ...logged, novel: { deep: true } }]);
});

test('an answer of another form is refused, with the place and without the value', () => {
  expect(() => checked('system_log/list', [logged, { ...logged, message: 'private' }])).toThrow(
    expect.objectContaining({
      code: 'home_failed',
      message: "Home Assistant's answer to system_log/list has an unknown form at 1.message. Update Codex Bridge.",
    }),
  );
});

test('a mask may stand where a number or a record was', () => {
  const entries = checked('system_log/list', [logged, { ...logged, count: '[redacted]' }]);
  expect(groupByCause(entries, 'UTC', false)).toMatchObject([{ count: '[redacted]' }]);
  const rows = { 'sensor.a': [{ start: 1, end: 2, mean: '[redacted]', min: null }] };
  expect(checked('recorder/statistics_during_period', rows)).toBe(rows);
  const mentions = { entries: [], lines: [{ file: 'a.yaml', line: '[redacted]', ids: [] }], in_hidden: [] };
  expect(checked('entity_mentions', mentions)).toBe(mentions);
  expect(checked('stored_read', '[hidden]')).toBe('[hidden]');
});

test("one integration's odd value does not cost the whole answer", () => {
  const actions = { odd: { act: { description: 5, fields: null, target: [] } } };
  expect(checked('get_services', actions)).toBe(actions);
  const entries = [
    {
      entry_id: 'a',
      supports_options: false,
      domain: 'odd',
      title: 7,
      state: 'loaded',
      source: 'user',
      disabled_by: null,
    },
  ];
  expect(checked('config_entries/get', entries)).toBe(entries);
});
