import { expect, test } from 'vitest';
import { bridgeForFile } from '../stack/fixture.ts';
import { scheduleCalls } from '../stack/schedules.ts';

const { model, bridge } = await bridgeForFile();
const listed = async (query) => (await bridge.get(`/v1/audit?${query}`)).items;
const actions = async (query) => (await listed(query)).map(({ action }) => action).reverse();
const asAda = (path) => bridge.request('POST', path, {}, { 'x-codex-bridge-user-name': 'Ada' });

async function exported(query) {
  const headers = { authorization: `Bearer ${bridge.token}` };
  const text = await (await fetch(`${bridge.url}/v1/audit/export?${query}`, { headers })).text();
  return text.split('\n').flatMap((line) => (line ? JSON.parse(line).seq : []));
}

test('a search finds what a row shows, and the export holds just those rows', async () => {
  const chat = await bridge.newChat();
  await bridge.patch(`/v1/chats/${chat.id}`, { title: 'Greenhouse' });
  await bridge.post('/v1/notes', { text: 'The boiler is in the attic' });
  await bridge.post('/v1/grants', { scope: { kind: 'chat', id: chat.id }, key: 'patch:workspace' });
  await scheduleCalls(bridge).create();
  for (const [query, action] of [
    ['q=note+SAVED', 'note.save'],
    ['q=Change+files+in+the+workspace', 'grant.add'],
    ['q=greenhouse&kind=grant', 'grant.add'],
    ['kind=schedule', 'schedule.create'],
    ['action=note', 'note.save'],
  ]) {
    const rows = await listed(query);
    expect(rows).toMatchObject([{ action }]);
    expect(await exported(query)).toEqual([rows[0].seq]);
  }
  expect(await exported('q=absent')).toEqual([]);
});

test('opening a project, closing it, and grants that end with a move are audited', async () => {
  const project = await bridge.post('/v1/projects', { name: 'Shed' });
  const chat = await bridge.newChat();
  await bridge.post('/v1/grants', { scope: { kind: 'chat', id: chat.id }, key: 'patch:workspace' });
  const { newest } = await bridge.get('/v1/audit');
  for (const open_to_automations of [true, true, false]) {
    await bridge.patch(`/v1/projects/${project.id}`, { open_to_automations });
  }
  await bridge.patch(`/v1/chats/${chat.id}`, { project_id: project.id });
  expect(await actions(`kind=grant&after=${newest}`)).toEqual(['project.open', 'project.close', 'grant.revoke']);
});

test('signing out and in is audited with who did it, an expiry too, and a restart is not', async () => {
  const { newest } = await bridge.get('/v1/audit');
  await asAda('/v1/account/logout');
  await asAda('/v1/account/login');
  await bridge.waitForAccount('signed_in');
  await bridge.restart();
  await bridge.waitForAccount('signed_in');
  model.account.expired = true;
  model.always('Expired prompt', { status: 401 });
  await bridge.runTurn(await bridge.newChat(), 'Expired prompt');
  await bridge.waitForAccount('signed_out');
  const subject = model.account.email;
  expect((await listed(`kind=account&after=${newest}`)).reverse()).toMatchObject([
    { action: 'account.sign_out', actor: 'Ada', subject },
    { action: 'account.sign_in', actor: 'Ada', subject },
    { action: 'account.lapse', actor: 'bridge', subject },
  ]);
});
