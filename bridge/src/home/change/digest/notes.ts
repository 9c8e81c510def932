import type { NoteGroup } from '../../../contract/home-digest.ts';

/** Fewer sentences than this read better one by one. */
const LEAST_FOLDED = 3;
const NAMES = /: .*|\u201c[^\u201d]*\u201d|"[^"]*"|(?<!\w)'[^']*'|\b[a-z_]\w*\.\w+|\b\w*[\d_]\w*/gs;

/** A sentence without what it names. */
export const shapeOf = (sentence: string) =>
  sentence.replace(NAMES, (name) => (name.startsWith(': ') ? ': …' : '…')).replace(/\u2026\.$/, '…');

export const itemsOf = ({ notes }: NoteGroup): number[] => [...new Set(notes.flatMap(({ items }) => items))];

/** Takes each item's sentences. What is said of few items comes first, since it is the easiest to miss. */
export function groupNotes(sentences: string[][]): NoteGroup[] {
  const said = sentences.flatMap((ofItem, item) => [...new Set(ofItem)].map((text) => ({ text, item })));
  const notes = [...Map.groupBy(said, ({ text }) => text)].map(([text, all]) => ({
    text,
    items: all.map(({ item }) => item),
  }));
  return [...Map.groupBy(notes, ({ text }) => shapeOf(text))]
    .map(([text, notes]) => ({ group: { text, notes }, reach: itemsOf({ text, notes }).length }))
    .sort((one, other) => one.reach - other.reach)
    .flatMap(({ group }) =>
      group.notes.length < LEAST_FOLDED ? group.notes.map((note) => ({ text: note.text, notes: [note] })) : group,
    );
}
