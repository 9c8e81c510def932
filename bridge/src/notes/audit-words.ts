import type { Wording } from '../audit/actions.ts';

export const NOTE_WORDS = {
  kind: 'file',
  actions: {
    'note.save': 'Note saved',
    'note.delete': 'Note deleted',
  },
  tools: {
    memory_save: 'Save a note',
    memory_forget: 'Forget a note',
    memory_list: 'Read the notes',
  },
} satisfies Wording;

declare module '../audit/actions.ts' {
  interface Audited {
    notes: keyof typeof NOTE_WORDS.actions;
  }
}
