import { expect, test } from 'vitest';
import type { ChangedItem } from '../../../contract/home-changes.ts';
import { askOf, gistOf, reportOf } from './telling.ts';

test('what is for good and what would be dialled is told even of items that are grouped', () => {
  const items = ['A', 'B', 'C'].map(
    (title): ChangedItem => ({
      ...{ kind: 'entity', title, file: null, line: null, diff: '', sensitive: [], warnings: [], replay: null },
      irreversible: 'Its history is lost.',
      addresses: title === 'C' ? ['https://meter.example'] : [],
    }),
  );
  const group = { edits: ['Remove it'], sensitive: [], named: true, items: [0, 1, 2] };
  const change = { items, digest: { gist: '3 edits.', alone: [], groups: [group], sensitive: [], warnings: [] } };
  expect(askOf(change).reasons).toEqual(['A, B, C: Its history is lost.', 'It would contact https://meter.example']);
  expect(reportOf(change)).toMatchObject({
    irreversible: ['A, B, C: Its history is lost.'],
    addresses: ['https://meter.example'],
  });
  expect(gistOf(change)).toBe('3 edits. Some of it cannot be undone. It contacts an address outside Home Assistant.');
});
