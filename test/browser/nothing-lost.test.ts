import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exec, hold, say } from '../../dev/service/model.ts';
import { PAINTING, paint } from '../../dev/service/model-media.ts';
import { until } from '../../dev/stack/wait.ts';
import { scheduleCalls } from '../stack/schedules.ts';
import { expectPresentable } from './axe.ts';
import { browserForFile } from './fixture.ts';
import type { Panel } from './panel.ts';

const { open, model, bridge } = await browserForFile();
const listed = async (path: string) => (await bridge.get(path)).items;

/** Runs axe, and with SCREENSHOTS set keeps pictures in that folder. */
async function inspect(panel: Panel, name: string): Promise<void> {
  await expectPresentable(panel);
  if (!process.env.SCREENSHOTS) return;
  for (const width of [360, 1440]) {
    await panel.page.setViewportSize({ width, height: 740 });
    await panel.page.screenshot({
      path: join(process.env.SCREENSHOTS, `${name}-${width}.png`),
      animations: 'disabled',
    });
  }
}

test('typing in a note outlasts a change and a deletion elsewhere', async () => {
  const path = `/v1/notes/${(await bridge.post('/v1/notes', { text: 'In the attic' })).id}`;
  const panel = await open({ path: '/codex/notes' });
  await panel.button('Edit').click();
  await panel.field('Note').fill('In the cellar');
  await bridge.patch(path, { text: 'In the garage' });
  await panel.root.getByRole('alert').getByText('In the garage').waitFor();
  await panel.button('Save mine anyway').waitFor();
  await inspect(panel, 'note');
  await bridge.delete(path);
  await panel.text('deleted elsewhere').waitFor();
  await panel.button('Save as a new note').click();
  await panel.button('Edit').waitFor();
  expect(await listed('/v1/notes')).toMatchObject([{ text: 'In the cellar' }]);
});

test('typing in a schedule outlasts its deletion elsewhere', async () => {
  const { id } = await scheduleCalls(bridge).create();
  const panel = await open({ path: `/codex/edit-schedule/${id}` });
  await panel.root.getByRole('textbox', { name: 'What should Codex do?' }).fill('Check the doors');
  await bridge.delete(`/v1/schedules/${id}`);
  await panel.button('Save').click();
  await panel.text('deleted elsewhere').waitFor();
  await panel.page.reload();
  await panel.button('Save as a new schedule').click();
  await expect.poll(() => listed('/v1/schedules')).toMatchObject([{ prompt: 'Check the doors' }]);
});

test('a skill is rolled back, saved past its deletion, and brought back', async () => {
  const all = `/v1/projects/${(await bridge.post('/v1/projects', { name: 'Garden' })).id}/skills`;
  const { id, revision } = await bridge.post(all, { name: 'water', description: 'When dry', body: 'Ferns' });
  await bridge.request('PUT', `${all}/${id}`, { description: 'When dry', body: 'Roses', revision });
  const body = async () => (await bridge.request('GET', `${all}/${id}`)).body.body;
  const panel = await open({ path: '/codex/extensions/skills' });
  await panel.button('Edit water').click();
  await panel.text('Earlier versions').waitFor();
  await inspect(panel, 'skill');
  await panel.button('Restore').click();
  await panel.button('Edit water').click();
  expect(await body()).toBe('Ferns');

  await panel.field('What to do').fill('Tulips');
  await bridge.delete(`${all}/${id}`);
  await panel.button('Save').click();
  await panel.button('Save as a new skill').click();
  await panel.button('Edit water').waitFor();
  await bridge.delete(`${all}/${id}`);
  await panel.root.locator('summary', { hasText: 'water' }).click();
  await panel.button('Restore').first().click();
  await expect.poll(body).toBe('Tulips');
});

test('a moved chat opens its attachment, link and picture', async () => {
  const chat = await bridge.newChat({ mode: 'read' });
  writeFileSync(join(chat.workspace, 'tariff.txt'), 'Cheap at night');
  model.when('Draw this', [paint('A meter')], [say(`From [the tariff](${chat.workspace}/tariff.txt).`)]);
  await bridge.waitForTurn(
    await bridge.post(`/v1/chats/${chat.id}/turns`, { text: 'Draw this', attachments: ['tariff.txt'] }),
  );
  const project = await bridge.post('/v1/projects', { name: 'Energy' });
  writeFileSync(join(project.workspace, 'tariff.txt'), 'A namesake');
  await bridge.patch(`/v1/chats/${chat.id}`, { project_id: project.id });

  const panel = await open({ path: `/codex/chat/${chat.id}` });
  await panel.transcript.locator('cb-preview img').waitFor();
  const [saved] = await Promise.all([panel.page.waitForEvent('download'), panel.button('Download').click()]);
  expect(readFileSync(await saved.path(), 'base64')).toBe(PAINTING);
  for (const name of ['tariff.txt', 'the tariff']) {
    await panel.button(name).click();
    await panel.root.getByRole('dialog').getByText('Cheap at night').waitFor();
    await panel.page.keyboard.press('Escape');
  }
  await inspect(panel, 'picture');
});

test('an unread steering message says so, and a queued one shows a change made elsewhere', async () => {
  const chat = await bridge.newChat();
  const panel = await open({ path: `/codex/chat/${chat.id}` });
  model.when('Take your time', [exec('touch begun; sleep 25')]);
  const turn = await bridge.send(chat, 'Take your time');
  await until('the command', () => existsSync(join(chat.workspace, 'begun')));
  await bridge.post(`/v1/turns/${turn.id}/steer`, { text: 'Mind the cat' });
  await bridge.post(`/v1/turns/${turn.id}/stop`);
  await panel.text('Not read yet').waitFor();
  await inspect(panel, 'unread');

  const held = hold();
  model.when('Carry on', [held, say('Done')]);
  await bridge.send(chat, 'Carry on');
  await panel.text('Not read yet').waitFor({ state: 'detached' });
  const queued = await bridge.send(chat, 'First draft');
  await panel.button('Edit').click();
  await panel.field('Waiting text').fill('My draft');
  await bridge.patch(`/v1/queue/${queued.id}`, { text: 'Their draft' });
  await panel.text('Their draft').waitFor();
  await inspect(panel, 'queue');
  await panel.button('Save mine anyway').click();
  await expect.poll(() => listed(`/v1/chats/${chat.id}/queue`)).toMatchObject([{ text: 'My draft' }]);
  held.release();
});
