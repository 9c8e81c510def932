// From the App's announcement, through real Home Assistant, to a command on a throwaway host.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { say, viaScript } from '../../dev/service/model.ts';
import { startHomeAssistant } from '../../dev/stack/home-assistant.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { HOST_NAME, TestHost } from '../stack/host.ts';
import { HOST_SLUG, hostConsent } from '../stack/host-consent.ts';
import { scheduleCalls } from '../stack/schedules.ts';
import { startSupervisor } from '../stack/supervisor.ts';
import { expectPresentable } from './axe.ts';
import { chromiumForFile, PHONE } from './fixture.ts';

const supervisor = await startSupervisor();
const host = new TestHost(supervisor);
const { model, bridge } = await bridgeForFile();
const ha = await startHomeAssistant({ dir: join(bridge.dir, 'home-assistant'), bridge, env: supervisor.coreEnv });
afterAll(() => Promise.all([host.stop(), ha.stop(), supervisor.stop()]));
supervisor.core = ha;
const open = await chromiumForFile(ha);
const consent = hostConsent(bridge);

test('the guided set-up leads to a command on the host, and Revoke takes one tap', async () => {
  const panel = await open({ path: '/codex/security/host' });
  await panel.text('Install Codex Host Access').waitFor();
  await host.start({ isProtected: true });
  await panel.text(HOST_SLUG).waitFor();
  await panel.button('Pair').click();
  await panel.text('has Protection mode on').waitFor();

  await host.start();
  await panel.text(`as root on ${HOST_NAME}`).waitFor();
  expect(await panel.button('Allow host access').isDisabled()).toBe(true);
  await expectPresentable(panel);
  await panel.root.getByRole('checkbox', { name: `full control of ${HOST_NAME}` }).check();
  await panel.button('Allow host access').click();
  await panel.button('New chat with host access').click();
  await panel.text('Host access is on').waitFor();

  writeFileSync(host.path('srv/only-here'), 'kettle');
  const read = viaScript('mcp__tools__host_command', { command: 'cat /srv/only-here' });
  model.when('What is there?', [read], [say('A kettle')]);
  await panel.send('What is there?');
  await panel.text('cat /srv/only-here').waitFor();
  await panel.root.getByRole('link', { name: /What is there.*Host/ }).waitFor();
  await expectPresentable(panel);
  await panel.button('Approve').click();
  await panel.text('A kettle').waitFor();
  expect(model.requestsFor('What is there?').at(-1).outputs[0]).toContain('kettle');

  await panel.button('Revoke').click();
  await panel.text('Host access was revoked').waitFor();
  await panel.text('Nothing was undone').waitFor();
});

test('a restarted Bridge is told of the App again', async () => {
  await consent.acknowledge();
  await bridge.restart();
  await until('the announcement', async () => (await bridge.get('/v1/host')).problem === null);
  expect((await bridge.get('/v1/capabilities')).host.available).toBe(true);
});

test("on a phone, a schedule is given host access until its task changes, and a chat's menu offers it", async () => {
  const schedule = await scheduleCalls(bridge).create({ prompt: 'Check the disk' });
  const panel = await open({ ...PHONE, colorScheme: 'dark', path: `/codex/schedule/${schedule.id}` });
  const turnOn = async () => {
    await panel.button('Turn on host access').click();
    await panel.root.getByRole('alertdialog').getByRole('button', { name: 'Turn on host access' }).click();
  };
  const visit = (path) => panel.page.goto(new URL(path, panel.page.url()).href);
  await turnOn();
  await panel.text('Host access is on, with nobody watching').waitFor();
  await expectPresentable(panel);
  await bridge.patch(`/v1/schedules/${schedule.id}`, { revision: schedule.revision, prompt: 'Empty the disk' });
  await panel.text('task or place has changed').waitFor();
  await visit('/codex/schedules');
  await panel.root.getByRole('link', { name: /Rounds.*Host/ }).waitFor();

  await visit(`/codex/chat/${(await bridge.newChat()).id}`);
  await panel.button('Chat options').click();
  await turnOn();
  await panel.text('asks before each one').waitFor();
  await visit('/codex/security/host');
  await panel.root.getByRole('checkbox', { name: 'Ask each time' }).waitFor();
  await expectPresentable(panel);
});

test('Permissions lists host access, and ends each part of it', async () => {
  const panel = await open({ path: '/codex/security/allowed' });
  for (const name of ['Turn off here: Rounds', `Revoke: ${HOST_NAME}`, `Unpair: ${HOST_SLUG}`]) {
    await panel.button(name).click();
    await panel.button(name).waitFor({ state: 'detached' });
  }
  expect(await bridge.get('/v1/host')).toMatchObject({ paired: null, grant: null });
  const lapses = (await bridge.get('/v1/audit?kind=host&q=Rounds')).items;
  expect(lapses).toContainEqual(expect.objectContaining({ action: 'host.lapse', outcome: 'schedule_changed' }));
});
