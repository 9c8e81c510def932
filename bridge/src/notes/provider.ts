import * as z from 'zod';
import { Id } from '../contract/common.ts';
import { MAX_NOTE_LENGTH, NoteText } from '../contract/notes.ts';
import { Refusal } from '../contract/refusal.ts';
import { type ConsentRequest, defineTool, type Tool, textResult } from '../gate/tool.ts';
import type { Notes } from './notes.ts';

const GRANT = 'memory:notes';

/** As JSON, so that a note cannot pass for the text around it. */
export function listingOf(notes: Notes): string {
  const lines = notes.list().map(({ id, text }) => JSON.stringify({ id, text }));
  return lines.join('\n');
}

/** A note reaches every later chat, so even `auto` asks when nobody is watching. */
const consentTo = (title: string, text: string): ConsentRequest => ({
  kind: 'note',
  title,
  reasons: ['Notes are given to every chat.'],
  detail: { format: 'text', text },
  needs: [{ keys: [GRANT], offer: GRANT }],
  waived: 'in_attended_auto',
});

export function memoryTools(notes: Notes): Record<'list' | 'save' | 'forget', Tool> {
  function textOf(id: string): string {
    const note = notes.list().find((each) => each.id === id);
    if (!note) throw new Refusal(404, 'not_found', 'There is no such note. memory_list gives their ids.');
    return note.text;
  }

  return {
    list: defineTool({
      name: 'memory_list',
      group: 'memory',
      description: 'List the notes about this home. Your instructions already hold them.',
      gives: 'a line of {id,text} for each',
      input: z.strictObject({}),
      prepare: () => ({ alters: false, run: async () => textResult(listingOf(notes) || 'There are no notes.') }),
    }),
    save: defineTool({
      name: 'memory_save',
      group: 'memory',
      description: 'Remember one lasting fact about this home for all chats. No secrets.',
      gives: '{saved}',
      input: z.strictObject({
        text: NoteText.shape.text.describe(`Up to ${MAX_NOTE_LENGTH} characters`),
        id: Id.optional().describe('Of a note to replace'),
      }),
      prepare(draft) {
        // A person may edit the note while the approval waits.
        const base_text = draft.id && textOf(draft.id);
        notes.check(draft);
        const shown = draft.id ? `Before: ${base_text}\nAfter: ${draft.text}` : draft.text;
        return {
          alters: true,
          consent: consentTo(draft.id ? 'Change a note about the home' : 'Save a note about the home', shown),
          run: async () => textResult({ saved: notes.save({ ...draft, base_text }, 'codex').id }),
        };
      },
    }),
    forget: defineTool({
      name: 'memory_forget',
      group: 'memory',
      description: 'Delete a note about this home.',
      gives: '{deleted}',
      input: z.strictObject({ id: Id.describe('Of the note') }),
      prepare({ id }) {
        const text = textOf(id);
        return {
          alters: true,
          subject: id,
          consent: consentTo('Delete a note about the home', text),
          run: async () => textResult({ deleted: notes.delete(id, text).id }),
        };
      },
    }),
  };
}
