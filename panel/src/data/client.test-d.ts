// Never run. `tsc` fails if it accepts a line that is marked, or refuses one that is not.
import type { Api } from './api.ts';
import { call, hex, itemsOf } from './client.ts';
import type { Chat, Note, Project } from './contract.ts';
import { download } from './download.ts';
import type { Hass } from './hass.ts';

declare const api: Api;
declare const hass: Hass;
const id = 'a';

call(api, 'GET chats/:id', { id });
// @ts-expect-error: no such path
call(api, 'GET chat/:id', { id });
// @ts-expect-error: not with this method
call(api, 'PUT chats/:id', { id });
// @ts-expect-error: a path is not built by hand
call(api, `GET chats/${id}`);
// @ts-expect-error: only the integration reaches these
call(api, 'GET link/info');

call(api, 'DELETE host/selections/:kind/:id', { kind: 'chat', id });
// @ts-expect-error: no parameters
call(api, 'GET chats/:id');
// @ts-expect-error: one is missing
call(api, 'GET projects/:id/skills/:skill', { id });
// @ts-expect-error: one too many
call(api, 'GET chats/:id', { id, skill: id });
// @ts-expect-error: not one of its values
call(api, 'DELETE host/selections/:kind/:id', { kind: 'project', id });

call(api, 'GET chats');
call(api, 'GET chats', { query: { pinned: true, limit: 5, cursor: '7' } });
call(api, 'GET search', { query: { q_hex: hex('lamp') } });
// @ts-expect-error: no such field
call(api, 'GET chats', { query: { pined: true } });
// @ts-expect-error: a number is wanted
call(api, 'GET chats', { query: { limit: 'five' } });
// @ts-expect-error: the query is required
call(api, 'GET search');
// @ts-expect-error: so is its text
call(api, 'GET search', { query: { limit: 5 } });
// @ts-expect-error: not hexadecimal
call(api, 'GET search', { query: { q_hex: 'lamp' } });
// @ts-expect-error: it takes no query
call(api, 'GET notes', { query: { limit: 5 } });

call(api, 'POST notes', { body: { text: 'The cat is Tom' } });
call(api, 'POST chats');
// @ts-expect-error: the body is required
call(api, 'POST notes');
// @ts-expect-error: a field is missing
call(api, 'POST notes', { body: {} });
// @ts-expect-error: no such field
call(api, 'PATCH chats/:id', { id, body: { name: 'Lamps' } });
// @ts-expect-error: not one of its values
call(api, 'PATCH chats/:id', { id, body: { mode: 'reckless' } });
// @ts-expect-error: it takes no body
call(api, 'POST turns/:id/stop', { id, body: {} });
// @ts-expect-error: bytes are wanted
call(api, 'PUT uploads/:id', { id, query: { offset: 0 }, body: { text: 'a' } });

call(api, 'GET chats/:id', { id }) satisfies Promise<Chat>;
itemsOf(call(api, 'GET notes')) satisfies Promise<Note[]>;
// @ts-expect-error: a chat is no project
call(api, 'GET chats/:id', { id }) satisfies Promise<Project>;
// @ts-expect-error: nor is a note
itemsOf(call(api, 'GET notes')) satisfies Promise<Project[]>;
// @ts-expect-error: it answers with nothing
call(api, 'DELETE chats/:id', { id }) satisfies Promise<Chat>;
// @ts-expect-error: the caller cannot choose
call<Project>(api, 'GET chats/:id', { id });

download(hass, 'GET chats/:id/export', { id });
// @ts-expect-error: a file is not JSON
call(api, 'GET chats/:id/export', { id });
// @ts-expect-error: and JSON is no file
download(hass, 'GET chats/:id', { id });

// @ts-expect-error: there is no way round the client
api.request('/api/codex_bridge/v1/notes', {});
// @ts-expect-error: nor through Home Assistant
hass.fetchWithAuth('/api/codex_bridge/v1/notes');
