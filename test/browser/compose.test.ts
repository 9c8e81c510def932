import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hold, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { expectAccessible } from './axe.ts';
import { proxiedBrowserForFile } from './fixture.ts';
import type { Panel } from './panel.ts';

const { open, model, bridge, ha } = await proxiedBrowserForFile();

/** Runs axe, and with SCREENSHOTS set keeps pictures in that folder. */
async function inspect({ page }: Panel, name: string): Promise<void> {
  await expectAccessible(page);
  if (!process.env.SCREENSHOTS) return;
  for (const [width, colorScheme] of [
    [360, 'dark'],
    [1440, 'light'],
  ] as const) {
    await page.setViewportSize({ width, height: 740 });
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${width}.png`), animations: 'disabled' });
  }
}

async function setState(id: string, state: string, friendly_name: string): Promise<void> {
  const response = await fetch(`${ha.url}/api/states/${id}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ha.adminToken}` },
    body: JSON.stringify({ state, attributes: { friendly_name } }),
  });
  expect(response.ok).toBe(true);
}

test('messages that a usage limit held back are resumed', async () => {
  const chat = await bridge.newChat();
  const limited = Promise.withResolvers<void>();
  model.when('Over the limit', async () => {
    await limited.promise;
    return { status: 429, body: { error: { type: 'usage_limit_reached' } } };
  });
  model.when('Held back second', [say('Both went through')]);
  for (const text of ['Over the limit', 'Held back first', 'Held back second']) await bridge.send(chat, text);
  const panel = await open({ path: `/codex/chat/${chat.id}` });
  await panel.text('Held back second').waitFor();
  limited.resolve();
  await panel.button('Resume').waitFor();
  await panel.button('Try again').waitFor();
  await inspect(panel, 'held');
  await panel.button('Resume').click();
  await panel.text('Both went through').waitFor();
  expect(await panel.button('Resume').count()).toBe(0);
});

test('a plan is carried out, while messages are queued, edited and steered', async () => {
  const [working, steered] = [hold(), hold()];
  model.when('Plan the garden', [say('<proposed_plan>\n1. Dig the bed\n2. Sow the seeds\n</proposed_plan>')]);
  model.when('Carry out the plan', [say(['Digging.', working])]);
  model.when('Mind the roses', [say(['I will.', steered])]);
  const chat = await bridge.newChat();
  const panel = await open({ path: `/codex/chat/${chat.id}` });
  await panel.select('Mode').selectOption('plan');
  await panel.send('Plan the garden');
  await panel.button('Carry it out').waitFor();
  await panel.text(/Chat memory: \d+% left/).click();
  await panel.text(/5-hour limit: 88% left · Resets /).waitFor();
  await inspect(panel, 'plan');
  await panel.text(/Chat memory: \d+% left/).click();
  await panel.button('Carry it out').click();
  await panel.transcript.getByText('Digging.').waitFor();
  expect(await panel.select('Mode').inputValue()).toBe('auto');

  const rows = panel.root.getByRole('list', { name: 'Waiting to be sent' }).getByRole('listitem');
  for (const text of ['Then water', 'Never mind']) {
    await panel.message.fill(text);
    await panel.button('Send').click();
    await rows.getByText(text).waitFor();
  }
  expect(await panel.transcript.getByText('Then water').count()).toBe(0);
  await panel.message.fill('Mind the roses');
  await inspect(panel, 'queue');
  await panel.root.locator('.bar').getByRole('button', { name: 'Steer now' }).click();
  await panel.transcript.getByText('I will.').waitFor();
  await rows.last().getByRole('button', { name: 'Remove' }).click();
  await rows.getByText('Never mind').waitFor({ state: 'detached' });
  await rows.getByRole('button', { name: 'Edit' }).click();
  await rows.getByRole('textbox').fill('Then water well');
  await panel.detour();
  await panel.button('Save').click();
  await rows.getByText('Then water well').waitFor();
  await rows.getByRole('button', { name: 'Steer now' }).click();
  await panel.transcript.getByText('Then water well').waitFor();
  await rows.waitFor({ state: 'detached' });
  working.release();
  steered.release();
});

test('completion works by keyboard, and background changes leave it alone', async () => {
  const chat = await bridge.newChat();
  writeFileSync(join(chat.workspace, 'porch plan.txt'), '');
  mkdirSync(join(chat.workspace, '.agents/skills/water'), { recursive: true });
  writeFileSync(join(chat.workspace, '.agents/skills/water/SKILL.md'), '---\nname: water\ndescription: Ferns\n---\nHi');
  await setState('light.porch', 'on', 'Porch light');
  const panel = await open({ path: `/codex/chat/${chat.id}` });
  const { message } = panel;
  const options = panel.root.getByRole('listbox', { name: 'Suggestions' }).getByRole('option');
  await message.pressSequentially('See @porch');
  await options.getByText('porch plan.txt').waitFor();
  await message.press('ArrowDown');

  await setState('light.porch', 'off', 'Porch lamp');
  await bridge.runTurn(chat, 'From another device');
  await panel.transcript.getByText('OK', { exact: true }).waitFor();
  expect(await options.first().textContent()).toContain('Porch light');
  const caret = await message.evaluate((field: HTMLTextAreaElement) => [field.matches(':focus'), field.selectionEnd]);
  expect(caret).toEqual([true, 10]);
  await inspect(panel, 'completion');
  await message.press('Enter');
  await message.pressSequentially('@lamp');
  await options.getByText('light.porch').waitFor();
  await message.press('Tab');
  await message.pressSequentially('$wat');
  await options.getByText('Ferns').click();
  expect(await message.inputValue()).toBe('See @"porch plan.txt" @light.porch $water ');
});

test('a long paste stays out of the field, survives a reload and is sent whole', async () => {
  const log = 'The boiler ran.\n'.repeat(12_500);
  const panel = await open();
  await panel.message.fill('Read this log');
  await panel.page.evaluate((text) => {
    document.addEventListener('copy', (event) => {
      event.clipboardData?.setData('text/plain', text);
      event.preventDefault();
    });
  }, log);
  await panel.message.press('ControlOrMeta+C');
  await panel.message.press('ControlOrMeta+V');
  await panel.button('Remove pasted text').waitFor();
  await panel.page.reload();
  await panel.text('Pasted text, 200,000 characters').waitFor();
  expect(await panel.message.inputValue()).toBe('Read this log');
  await inspect(panel, 'paste');
  await panel.button('Send').click();
  // It is too long for the guardian to rate.
  const approval = await until('the approval', async () => (await bridge.get('/v1/approvals')).items[0]);
  await bridge.post(`/v1/approvals/${approval.id}`, { decision: 'approve' });
  const { prompt } = await until('the prompt', () => model.requestsFor('Read this log')[0]);
  expect(prompt === `Read this log\n\n${log}`).toBe(true);
  await panel.button('Remove pasted text').waitFor({ state: 'detached' });
});
