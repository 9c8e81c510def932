import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { exec, hold, patch, say } from '../../dev/service/model.ts';
import { browserForFile } from './fixture.ts';

const env: NodeJS.ProcessEnv = {};
const { open, model, bridge, ha, dir } = await browserForFile({ signIn: false, bridge: { env } });

test('a sign-in can be copied over plain HTTP and cancelled, and says why it failed', async () => {
  model.account.login = 'pending';
  const panel = await open();
  await panel.text('device code must be allowed').waitFor();
  await panel.button('Sign in with ChatGPT').click();
  await panel.text(/The code expires in \d+:\d\d/).waitFor();

  expect(await panel.page.evaluate(() => isSecureContext)).toBe(false);
  await panel.button('Copy code').click();
  expect(await panel.clipboard()).toBe(model.account.userCode);
  await panel.button('Copy link').click();
  expect(await panel.clipboard()).toBe(await panel.link(model.url).getAttribute('href'));

  await panel.button('Cancel').click();
  await bridge.waitForAccount('signed_out');
  model.account.login = 'disabled';
  await panel.button('Sign in with ChatGPT').click();
  expect(await panel.root.getByRole('alert').textContent()).toMatch(/device/i);
});

test('an administrator signs in, and Codex answers, runs a command and writes a file', async () => {
  const panel = await open({ path: '/', as: 'nobody' });
  const { page } = panel;
  await page.locator('input[name=username]').fill(ha.login.username);
  await page.locator('input[name=password]').fill(ha.login.password);
  await page.keyboard.press('Enter');
  await page.locator('#sidebar-panel-codex').click();
  await panel.text('the model is scripted').waitFor();

  model.account.login = 'pending';
  await panel.button('Sign in with ChatGPT').click();
  await panel.text(model.account.userCode).waitFor();
  model.account.login = 'approved';

  const midway = hold();
  model.when(
    'Start a shopping list',
    [say(['Let me ', midway, 'look first.']), exec('echo $((6 * 7)) items')],
    [patch('*** Add File: shopping.md\n+- milk')],
    [say('The list is **ready**.')],
  );
  await panel.send('Start a shopping list');
  await panel.transcript.getByText('Let me', { exact: true }).waitFor();
  midway.release();
  await panel.transcript.getByText('The list is ready.').waitFor();
  await panel.transcript.locator('.step', { hasText: /Created\s*shopping\.md/ }).waitFor();
  const { workspace } = await bridge.get(`/v1/chats/${panel.chatId}`);
  expect(readFileSync(join(workspace, 'shopping.md'), 'utf8')).toBe('- milk\n');

  // As after half an hour on the page: the token that the browser holds is no longer accepted.
  await panel.root.evaluate((element) => {
    element.hass.auth.data.access_token = 'expired';
  });
  expect(await panel.text('42 items').count()).toBe(0);
  await panel.transcript.locator('summary', { hasText: 'echo' }).click();
  await panel.text('42 items').waitFor();
  await panel.root.getByRole('navigation').getByRole('link', { name: 'Start a shopping list' }).waitFor();
});

test('the account shows its usage, and chats stay readable after signing out', async () => {
  model.account.login = 'approved';
  await bridge.signIn();
  const chat = await bridge.newChat();
  await bridge.runTurn(chat, 'Remember me');
  const panel = await open({ path: `/codex/chat/${chat.id}` });
  await panel.link(model.account.email).click();
  const left = (name: string) => panel.root.getByRole('meter', { name }).getAttribute('aria-valuetext');
  expect([await left('5-hour limit'), await left('Weekly limit')]).toEqual(['88% left', '66% left']);

  await panel.button('Sign out').click();
  await panel.button('Sign in with ChatGPT').waitFor();
  await panel.page.goBack();
  await panel.transcript.getByText('Remember me').waitFor();
  await panel.text('Sign in to continue').waitFor();
  await panel.message.fill('More');
  expect(await panel.button('Send').isDisabled()).toBe(true);
});

test('someone who is no administrator gets no panel and no data', async () => {
  const panel = await open({ path: '/profile', as: 'member' });
  const sidebar = panel.page.locator('ha-sidebar');
  await sidebar.getByText('Member').waitFor();
  expect(await sidebar.getByText('Codex').count()).toBe(0);
  const answers = await panel.page.locator('home-assistant').evaluate(async ({ hass }) => ({
    panel: 'codex' in hass.panels,
    chats: (await hass.fetchWithAuth('/api/codex_bridge/v1/chats')).ok,
    feed: await hass.callWS({ type: 'codex_bridge/subscribe' }).catch(({ code }) => code),
  }));
  expect(answers).toEqual({ panel: false, chats: false, feed: 'unauthorized' });
});

test('an absent Bridge and a broken sandbox are each named, and nothing can be sent', async () => {
  await bridge.kill('SIGTERM');
  const panel = await open();
  await panel.text('Codex Bridge is not reachable').waitFor();

  const programs = join(dir, 'broken');
  mkdirSync(programs);
  writeFileSync(join(programs, 'bwrap'), '#!/bin/sh\necho "bwrap: No permissions" >&2\nexit 1\n', { mode: 0o755 });
  env.PATH = programs + delimiter + process.env.PATH;
  await bridge.restart();
  const { cause } = await bridge.waitForHealth('sandbox_unavailable');
  await panel.text('The sandbox is unavailable').waitFor();
  await panel.text(cause.message).waitFor();
  expect(await panel.message.count()).toBe(0);
});
