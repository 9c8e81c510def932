// A digest in words, for those who have no card: a program that lists approvals, and the model.
import type { Ask } from '../../../contract/approvals.ts';
import type { ChangedItem } from '../../../contract/home-changes.ts';
import type { ChangeDigest, NoteGroup } from '../../../contract/home-digest.ts';
import { someOf } from '../../model/config.ts';
import { itemsOf } from './notes.ts';

const MOST_ITEMS_TOLD = 30;
const MOST_NOTES_TOLD = 10;

interface Digested {
  items: ChangedItem[];
  digest: ChangeDigest;
}

const pick = (items: ChangedItem[], places: number[]) => places.flatMap((place) => items[place] ?? []);

/** Headed as a unified diff is, so that one text can show the whole batch. */
function fullDiffOf({ title, file, line, diff }: ChangedItem): string {
  const name = JSON.stringify(file ? `${file}:${line}` : title).slice(1, -1);
  return `--- ${name}\n+++ ${name}\n${diff}`;
}

/** Like sentences become one, which still has every name. */
function joined({ text, notes }: NoteGroup): string {
  const [start = '', end = '', ...others] = text.split('…');
  if (notes.length === 1 || others.length > 0) return notes.map((note) => note.text).join(' ');
  const names = notes.map((note) => note.text.slice(start.length, note.text.length - end.length).replace(/\.$/, ''));
  return `${start}${names.join('; ')}${end || '.'}`;
}

/** The text has every diff: first those that are like no other, then each group under a line that says what it does. */
export function askOf({ items, digest }: Digested): Pick<Ask, 'reasons' | 'detail'> {
  const { gist, alone, groups, sensitive, warnings } = digest;
  const notes = [...sensitive, ...warnings];
  const diffs = (places: number[]) => pick(items, places).map(fullDiffOf);
  const grouped = groups.flatMap((group) => [
    `# ${group.items.length} alike: ${group.edits.join('; ')}`,
    ...diffs(group.items),
  ]);
  return {
    reasons: gist ? notes.map(joined) : notes.flatMap((group) => group.notes.map(({ text }) => text)),
    detail: { format: 'diff', text: [...diffs(alone), ...grouped].join('\n') },
  };
}

/** What the model needs to correct its proposal, and to tell a person what is in it. */
export function reportOf({ items, digest }: Digested) {
  const { gist, alone, groups, sensitive, warnings } = digest;
  const titles = (places: number[], most: number) =>
    someOf(
      pick(items, places).map(({ title }) => title),
      most,
    );
  const told = alone
    .toSorted((one, other) => (items[other]?.warnings.length ?? 0) - (items[one]?.warnings.length ?? 0))
    .slice(0, MOST_ITEMS_TOLD);
  const isUntold = (place: number) => !told.includes(place);
  const rest = (all: NoteGroup[]) =>
    all
      .map((group) => ({ ...group, notes: group.notes.filter((note) => note.items.some(isUntold)) }))
      .filter(({ notes }) => notes.length > 0);
  const [otherWarnings, otherSensitive] = [rest(warnings), rest(sensitive)];
  return {
    ...(gist && { gist }),
    items: pick(items, told).map(({ title, warnings, sensitive }) => ({
      title,
      ...(warnings.length > 0 && { warnings }),
      ...(sensitive.length > 0 && { sensitive }),
    })),
    ...(items.length > told.length && { more_items: items.length - told.length }),
    ...(groups.length > 0 && {
      alike: groups.map(({ edits, items }) => ({ count: items.length, edits, items: titles(items, 3) })),
    }),
    ...(otherWarnings.length > 0 && {
      more_warnings: otherWarnings.flatMap(({ text, notes }) => [
        ...notes.slice(0, MOST_NOTES_TOLD).map((note) => `${note.text} (${titles(note.items, 1)})`),
        ...(notes.length > MOST_NOTES_TOLD ? [`${notes.length - MOST_NOTES_TOLD} more like: ${text}`] : []),
      ]),
    }),
    ...(otherSensitive.length > 0 && {
      more_sensitive: otherSensitive.map((group) => `${group.text} (${titles(itemsOf(group), 1)})`),
    }),
  };
}
