import { expect, test } from 'vitest';
import { formatCountdown, formatDateTime, recency } from './format.ts';

const hass = {
  locale: { language: 'en', time_format: '24', time_zone: 'server' },
  config: { time_zone: 'Europe/Berlin' },
};

test('times follow the profile’s clock and zone', () => {
  expect(formatDateTime('2026-07-01T13:05:00Z', hass)).toContain('15:05');
});

test('only another year is named', () => {
  const now = new Date();
  expect(formatDateTime('2019-07-01T13:05:00Z', hass)).toContain('2019');
  expect(formatDateTime(now.toISOString(), hass)).not.toContain(String(now.getFullYear()));
});

test('days are calendar days in that zone', () => {
  const times = ['2026-07-09T22:10:00Z', '2026-07-09T21:50:00Z', '2026-07-03T12:00:00Z', '2026-07-02T12:00:00Z'];
  const periodOf = recency(hass, new Date('2026-07-10T06:00:00Z'));
  expect(times.map(periodOf)).toEqual(['today', 'yesterday', 'this_week', 'older']);
});

test('a countdown shows minutes and seconds', () => {
  expect([900_000, 64_001, 1].map(formatCountdown)).toEqual(['15:00', '1:05', '0:01']);
});
