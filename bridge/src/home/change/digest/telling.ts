// A digest in words, for those who have no card: a program that lists approvals, and the model.
import type { Ask } from '../../../contract/approvals.ts';
import type { ChangedItem, HomeChange } from '../../../contract/home-changes.ts';
import type { ChangeDigest, NoteGroup } from '../../../contract/home-digest.ts';
import { someOf } from '../../model/config.ts';
import { itemsOf } from './notes.ts';

const MOST_ITEMS_TOLD = 30;
const MOST_NOTES_TOLD = 10;

interface Digested {
  items: ChangedItem[];
  digest: ChangeDigest;
  carry_on?: HomeChange['carry_on'];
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

const RESTART = 'It takes effect only once Home Assistant restarts. The card offers that afterwards.';
const needsRestart = (items: ChangedItem[]) => items.some(({ restart }) => restart);
const callsIn = (items: ChangedItem[]) => items.filter(({ kind }) => kind === 'call');
const addressesIn = (items: ChangedItem[]) => [...new Set(items.flatMap(({ addresses = [] }) => addresses))];

/** What Undo cannot bring back. However the items are grouped, each sentence is told. */
function irreversibleIn(items: ChangedItem[]): string[] {
  const lasting = items.filter(({ irreversible }) => irreversible);
  return [...Map.groupBy(lasting, ({ irreversible }) => irreversible)].map(
    ([sentence, alike]) => `${someOf(alike.map(({ title }) => title))}: ${sentence}`,
  );
}

/** For the inbox and for phones, so it names nothing. */
export function gistOf({ items, digest, carry_on }: Digested): string | null {
  const sentences = [
    digest.gist,
    callsIn(items).some(({ sensitive }) => sensitive.length > 0) && 'It runs a sensitive action.',
    irreversibleIn(items).length > 0 && 'Some of it cannot be undone.',
    addressesIn(items).length > 0 && 'It contacts an address outside Home Assistant.',
    carry_on && 'Codex carries on once you approve.',
  ];
  return sentences.filter(Boolean).join(' ') || null;
}

/** The text has every diff: first those that are like no other, then each group under a line that says what it does. */
export function askOf({ items, digest, carry_on }: Digested): Pick<Ask, 'reasons' | 'detail'> {
  const { gist, alone, groups, sensitive, warnings } = digest;
  const notes = [...sensitive, ...warnings];
  const diffs = (places: number[]) => pick(items, places).map(fullDiffOf);
  const grouped = groups.flatMap((group) => [
    `# ${group.items.length} alike: ${group.edits.join('; ')}`,
    ...diffs(group.items),
  ]);
  return {
    reasons: [
      ...irreversibleIn(items),
      ...(needsRestart(items) ? [RESTART] : []),
      ...addressesIn(items).map((address) => `It would contact ${address}`),
      ...callsIn(items).flatMap((call) =>
        [...call.sensitive, ...call.warnings].map((text) => `${call.title}: ${text}`),
      ),
      ...(gist ? notes.map(joined) : notes.flatMap((group) => group.notes.map(({ text }) => text))),
      ...(carry_on
        ? [`Once you approve, Codex carries on in its chat. It says: ${JSON.stringify(carry_on.next)}`]
        : []),
    ],
    detail: { format: 'diff', text: [...diffs(alone), ...grouped, ...callsIn(items).map(fullDiffOf)].join('\n') },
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
  const [calls, irreversible, addresses] = [callsIn(items), irreversibleIn(items), addressesIn(items)];
  const untold = items.length - calls.length - told.length;
  return {
    ...(gist && { gist }),
    ...(irreversible.length > 0 && { irreversible }),
    ...(addresses.length > 0 && { addresses }),
    ...(needsRestart(items) && { restart: RESTART }),
    items: [...pick(items, told), ...calls].map(({ title, warnings, sensitive }) => ({
      title,
      ...(warnings.length > 0 && { warnings }),
      ...(sensitive.length > 0 && { sensitive }),
    })),
    ...(untold > 0 && { more_items: untold }),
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
