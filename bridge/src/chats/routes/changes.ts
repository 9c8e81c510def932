import type { CodexRuntime } from '../../codex/runtime.ts';
import { uncommittedIn } from '../../codex/uncommitted.ts';
import {
  ChangedTurn,
  DiffQuery,
  Direction,
  FileDiff,
  Reversal,
  TurnChanges,
  Uncommitted,
  UndoRequest,
} from '../../contract/changes.ts';
import { IdParams, listOf } from '../../contract/common.ts';
import type { Feed } from '../../events/feed.ts';
import { listNames } from '../../files/confined.ts';
import { actorOf } from '../../server/access.ts';
import type { Server } from '../../server/server.ts';
import type { Workspaces } from '../../workspaces/workspaces.ts';
import type { Chats } from '../chats.ts';
import type { Undo } from '../undo/undo.ts';

interface Needs {
  feed: Feed;
  undo: Undo;
  chats: Chats;
  workspaces: Workspaces;
  runtime: CodexRuntime;
}

const NO_REPOSITORY: Uncommitted = { repository: false, diff: '', untracked: [], truncated: false };

export function changeRoutes(server: Server, { feed, undo, chats, workspaces, runtime }: Needs): void {
  const params = IdParams;
  const response = { 200: TurnChanges };

  server.get('/v1/chats/:id/changes', { schema: { params, response: { 200: listOf(ChangedTurn) } } }, (request) =>
    feed.whole(undo.list(request.params.id)),
  );

  server.get('/v1/turns/:id/changes', { schema: { params, response } }, (request) => undo.changesOf(request.params.id));

  server.get(
    '/v1/turns/:id/diff',
    { schema: { params, querystring: DiffQuery, response: { 200: FileDiff } } },
    (request) => undo.diffOf(request.params.id, request.query.path, request.query.direction),
  );

  for (const direction of Direction.options) {
    const path = `/v1/turns/:id/${direction}`;
    server.get(path, { schema: { params, response: { 200: Reversal } } }, (request) =>
      undo.preview(request.params.id, direction),
    );
    server.post(path, { schema: { params, body: UndoRequest.nullish(), response } }, (request) =>
      undo.move(request.params.id, direction, request.body ?? {}, actorOf(request)),
    );
  }

  server.get('/v1/chats/:id/uncommitted', { schema: { params, response: { 200: Uncommitted } } }, async (request) => {
    const workspace = workspaces.open(chats.row(request.params.id).folder);
    const names = await listNames(workspace, '.git').catch((): string[] => []);
    return names.includes('HEAD') ? uncommittedIn(runtime.connection, workspace) : NO_REPOSITORY;
  });
}
