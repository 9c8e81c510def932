import { expect, test } from 'vitest';
import { Api } from './api.ts';
import { AuditEntries } from './audit.ts';
import { fetchDiff } from './changes.ts';
import { ChatList, stopTurn, updateChat } from './chats.ts';
import { call } from './client.ts';
import { restoreSkill, saveInstructions, searchCatalogue } from './extensions.ts';
import { deleteFile, fetchFileVersion, listFolder } from './files.ts';
import { deleteChat, searchChats } from './organise.ts';

function recording(response = () => Response.json({ items: [], next_cursor: null })) {
  const sent = [];
  const fetchWithAuth = async (url, init) => {
    sent.push({ url, ...init });
    return response();
  };
  return { sent, api: new Api(() => ({ fetchWithAuth })) };
}

test.each([
  ['POST turns/t/stop', (api) => stopTurn(api, 't')],
  ['POST projects/p/skills/s/rollback', (api) => restoreSkill(api, 'p', 's', {})],
  ['GET chats?archived=false&pinned=true', (api) => new ChatList(api, { pinned: true }).load()],
  ['PUT instructions', (api) => saveInstructions(api, '', {})],
  ['PUT instructions?project_id=p', (api) => saveInstructions(api, 'p', {})],
  ['GET search?q_hex=c3a92028&limit=30', (api) => searchChats(api, 'é (', 30)],
  ['GET plugins?q_hex=&limit=10&cursor=0', (api) => searchCatalogue(api, '', 10, '0')],
  ['GET chats/c/files?path_hex=&cursor=0', (api) => listFolder(api, 'c', '', 1)],
  ['DELETE chats/c/file?path_hex=612f62', (api) => deleteFile(api, 'c', 'a/b')],
  ['GET chats/c/file/version?path_hex=61', (api) => fetchFileVersion(api, { chatId: 'c', path: 'a' })],
  [
    'GET chats/c/file/version?path_hex=61&turn_id=t',
    (api) => fetchFileVersion(api, { chatId: 'c', path: 'a', turnId: 't' }),
  ],
  ['GET turns/t/diff?path_hex=6120622f63&direction=redo', (api) => fetchDiff(api, 't', 'a b/c')],
  ['GET audit?kind=tool&q_hex=61', (api) => new AuditEntries(() => api).show({ kind: 'tool', chat_id: '', q: 'a' })],
])('%s is asked for as such', async (request, ask) => {
  const { api, sent } = recording();
  await ask(api);
  expect(sent.map(({ method, url }) => `${method} ${url}`)).toEqual([request.replace(' ', ' /api/codex_bridge/v1/')]);
});

test('a body goes as JSON or as bytes, and no body has no type', async () => {
  const { api, sent } = recording();
  const bytes = new ArrayBuffer(2);
  await updateChat(api, 'c', { title: 'Lamps' });
  await call(api, 'PUT uploads/:id', { id: 'u', query: { offset: 0 }, body: bytes });
  await stopTurn(api, 't');
  expect(sent.map(({ headers, body }) => [headers?.['content-type'], body])).toEqual([
    ['application/json', '{"title":"Lamps"}'],
    ['application/octet-stream', bytes],
    [undefined, undefined],
  ]);
});

test('an empty answer is not parsed', async () => {
  const { api } = recording(() => new Response(null, { status: 204 }));
  await expect(deleteChat(api, 'c')).resolves.toBeUndefined();
});
