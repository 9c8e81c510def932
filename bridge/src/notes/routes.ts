import type { FastifyRequest } from 'fastify';
import type { Audit } from '../audit/audit.ts';
import { IdParams, listOf } from '../contract/common.ts';
import { Note, NoteEdit, NoteText } from '../contract/notes.ts';
import type { Feed } from '../events/feed.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { Notes } from './notes.ts';

interface Needs {
  feed: Feed;
  notes: Notes;
  audit: Audit;
}

export function noteRoutes(server: Server, { feed, notes, audit }: Needs): void {
  const response = { 200: Note };

  function save(request: FastifyRequest, draft: NoteEdit & { id?: string }): Note {
    notes.check(draft);
    audit.record({ actor: actorOf(request), action: 'note.save', subject: draft.id ?? 'new note' });
    return notes.save(draft, 'person');
  }

  server.get('/v1/notes', { schema: { response: { 200: listOf(Note) } } }, () => feed.whole(notes.list()));

  server.post('/v1/notes', { schema: { body: NoteText, response } }, (request) => save(request, request.body));

  server.patch('/v1/notes/:id', { schema: { params: IdParams, body: NoteEdit, response } }, (request) =>
    save(request, { ...request.params, ...request.body }),
  );

  server.delete('/v1/notes/:id', { schema: { params: IdParams, response } }, (request) => {
    const note = notes.delete(request.params.id);
    audit.note({ actor: actorOf(request), action: 'note.delete', subject: note.id });
    return note;
  });
}
