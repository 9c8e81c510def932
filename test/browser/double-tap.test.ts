import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { hold, say } from '../../dev/service/model.ts';
import { homeForFile } from '../stack/fixture.ts';
import { chromiumForFile, PHONE } from './fixture.ts';
import { centreOf, Hand } from './hand.ts';
import type { Panel } from './panel.ts';

const { model, bridge, ha, beginTool, callTool, stateOf } = await homeForFile();
const open = await chromiumForFile(ha);

const GAP_MS = 300;

const file = join(ha.config, 'automations.yaml');
const ask = (action: string, entity: string) => beginTool('home_call', { action, target: { entity_id: [entity] } });
const card = (panel: Panel, text: RegExp) => panel.root.locator('cb-approval', { hasText: text });
const button = (within: Locator, name: string) => within.getByRole('button', { name, exact: true });

/** What the panel has asked the Bridge to change: the choice that it sent, or else the method. */
function writesOf({ page }: Panel, about: RegExp): string[] {
  const writes: string[] = [];
  page.on('request', (request) => {
    const { decision, later_edits } = request.postDataJSON() ?? {};
    if (request.method() !== 'GET' && about.test(request.url()))
      writes.push(decision ?? later_edits ?? request.method());
  });
  return writes;
}

async function streamingChat(prompt: string, visit = {}) {
  const working = hold();
  model.when(prompt, [say(['Working.', working])]);
  const chat = await bridge.newChat();
  return { working, chat, panel: await open({ ...visit, path: `/codex/chat/${chat.id}` }) };
}

/** Codex changes an automation, and a person then edits it by hand. */
async function editedChange(summary: string) {
  const changes = [
    { kind: 'automation', ref: 'kitchen_light_off', replace: [{ old: ' when empty', new: ' at once' }] },
  ];
  await callTool('home_propose', { summary, changes });
  const panel = await open({ path: '/codex/inbox' });
  await panel.button('Approve').click();
  await panel.text('Nothing is waiting for you').waitFor();
  await panel.link('Changes').first().click();
  const row = panel.root.getByRole('region', { name: summary });
  await row.getByText('Not triggered yet').waitFor();
  const automations = () => readFileSync(file, 'utf8');
  writeFileSync(file, automations().replace(' at once', ' by hand'));
  return { panel, row, automations };
}

test('a double tap on Approve for the garage leaves the front door locked', async () => {
  const panel = await open({ ...PHONE, path: '/codex/inbox' });
  const garage = await ask('cover.open_cover', 'cover.garage_door');
  await card(panel, /Garage door/).waitFor();
  const door = await ask('lock.unlock', 'lock.front_door');
  await card(panel, /Front door/).waitFor();
  const writes = writesOf(panel, /approvals/);
  const hand = await Hand.on(panel.page);

  const at = await hand.deliberately('tap', button(card(panel, /Garage door/), 'Approve'));
  await card(panel, /Garage door/).waitFor({ state: 'detached' });
  await hand.tap(await centreOf(panel.button('Approve')), at + GAP_MS);

  await panel.button('Deny').tap();
  await Promise.all([garage.output(), door.output()]);
  expect(writes).toEqual(['approve', 'deny']);
  expect((await stateOf('lock.front_door'))?.state).toBe('locked');
});

test('a first tap does not approve a card that has just slid under the finger', async () => {
  const panel = await open({ ...PHONE, path: '/codex/inbox' });
  const earlier = await ask('lock.unlock', 'lock.front_door');
  await card(panel, /Front door/).waitFor();
  const [{ id }] = (await bridge.get('/v1/approvals')).items;
  const later = await ask('lock.unlock', 'lock.front_door');
  await panel.button('Approve').nth(1).hover();
  const writes = writesOf(panel, /approvals/);
  const hand = await Hand.on(panel.page);

  const at = Date.now();
  await bridge.post(`/v1/approvals/${id}`, { decision: 'deny' });
  await panel.button('Approve').nth(1).waitFor({ state: 'detached' });
  await hand.tap(await centreOf(panel.button('Approve')), at + GAP_MS);

  await panel.button('Deny').tap();
  await Promise.all([earlier.output(), later.output()]);
  expect(writes).toEqual(['deny']);
});

test('a double tap on Send does not stop the turn, and Stop works while text streams', async () => {
  const { working, chat, panel } = await streamingChat('Send twice', PHONE);
  const writes = writesOf(panel, /turns/);
  const hand = await Hand.on(panel.page);
  await panel.message.fill('Send twice');

  const at = await hand.deliberately('tap', panel.button('Send'));
  await panel.button('Send').waitFor({ state: 'detached' });
  await hand.tap(await centreOf(panel.button('Stop')), at + GAP_MS);
  await panel.transcript.getByText('Working.').waitFor();
  await panel.button('Stop').hover();
  expect(writes).toEqual(['POST']);

  await panel.transcript.evaluate((log) => void setInterval(() => log.after(document.createElement('hr')), 10));
  await hand.deliberately('tap', panel.button('Stop'));
  await expect.poll(() => bridge.get(`/v1/chats/${chat.id}`)).toMatchObject({ status: 'idle' });
  working.release();
});

test('a double tap on Save does not remove the queued message', async () => {
  const { working, panel } = await streamingChat('Keep busy', PHONE);
  await panel.send('Keep busy');
  await panel.message.fill('Then water');
  await panel.button('Send').tap();
  await panel.button('Edit').tap();
  await panel.root.getByRole('listitem').getByRole('textbox').fill('Then water well');
  const writes = writesOf(panel, /queue/);
  const hand = await Hand.on(panel.page);

  const at = await hand.deliberately('tap', panel.button('Save'));
  await hand.tap(await centreOf(panel.button('Remove')), at + GAP_MS);

  await panel.button('Edit').tap();
  expect(await panel.root.getByRole('listitem').getByRole('textbox').inputValue()).toBe('Then water well');
  expect(writes).toEqual(['PATCH']);
  working.release();
});

test('a double click, or Enter again or held, on Undo does not answer the question that follows', async () => {
  const { panel, row, automations } = await editedChange('Another name');
  const writes = writesOf(panel, /undo/);
  const hand = await Hand.on(panel.page);
  const lose = button(row, 'Undo and lose the edits');
  const choice = row.getByRole('radio', { name: /Lose those edits/ });

  const at = await hand.deliberately('click', button(row, 'Undo'));
  await hand.click(await centreOf(choice), at + GAP_MS);
  expect(await choice.isChecked()).toBe(false);
  const chosenAt = await hand.deliberately('click', row.getByText('Lose those edits'));
  await row.locator('cb-diff').waitFor();
  await hand.click(await centreOf(lose), chosenAt + GAP_MS);
  await button(row, 'Cancel').click();
  expect(writes).toEqual([]);

  // With no later edit, the button that undoes is ready at once.
  const edited = automations();
  writeFileSync(file, edited.replace(' by hand', ' at once'));
  const now = button(row, 'Undo now');
  for (const key of ['Enter', ' '] as const) {
    await panel.page.keyboard.press('Tab');
    await button(row, 'Undo').focus();
    const pressedAt = Date.now();
    await hand.key(key, pressedAt);
    await now.focus();
    await hand.key(key, pressedAt + GAP_MS);
    await now.hover();
    await hand.key(key, Date.now(), 'held');
    await button(row, 'Cancel').click();
  }
  expect(writes).toEqual([]);
  expect(automations()).toContain(' at once');

  writeFileSync(file, edited);
  await button(row, 'Undo').click();
  await row.getByText('Lose those edits').click();
  await lose.click();
  await row.getByText('Undone').waitFor();
  expect(writes).toEqual(['discard']);
});

test('a dialog takes no second tap, while typing and taps on an unchanged control all count', async () => {
  await callTool('memory_save', { text: 'The boiler is in the attic' });
  const panel = await open({ ...PHONE, path: '/codex/notes' });
  const writes = writesOf(panel, /notes/);
  const hand = await Hand.on(panel.page);
  const dialog = panel.root.getByRole('alertdialog');

  const at = await hand.deliberately('tap', panel.button('Delete'));
  await hand.tap(await centreOf(button(dialog, 'Delete')), at + GAP_MS);
  await button(dialog, 'Cancel').tap();
  await panel.button('Edit').tap();
  const field = panel.root.getByRole('textbox', { name: 'Note', exact: true });
  await field.clear();
  await field.pressSequentially('a  b\n\nc');
  expect(await field.inputValue()).toBe('a  b\n\nc');
  expect(writes).toEqual([]);

  await panel.page.goto(new URL('/codex/changes', panel.page.url()).href);
  const summary = panel.root.locator('cb-home-change summary').first();
  await summary.evaluate((element) =>
    element.addEventListener('click', () => element.setAttribute('taps', `${element.getAttribute('taps') ?? ''}x`)),
  );
  const first = await hand.deliberately('tap', summary);
  await hand.tap(await centreOf(summary), first + GAP_MS);
  await expect.poll(() => summary.getAttribute('taps')).toBe('xx');
});

test('a control takes no tap when a dialog has just uncovered it, or its row has come to mean another thing', async () => {
  const panel = await open({ ...PHONE, path: '/codex/inbox' });
  await panel.text('Nothing is waiting for you').waitFor();
  await panel.root.locator('cb-inbox .hero').evaluate((hero) => {
    const place = 'position: fixed; inset: 300px auto auto 100px; width: 160px; height: 48px; margin: 0; padding: 0';
    hero.innerHTML = `<li><b>Garage</b><button style="${place}" onclick="this.value += this.previousSibling.textContent">Open</button></li>
      <dialog style="${place}"><button style="${place}" onclick="this.parentNode.close()">Not now</button></dialog>`;
  });
  const hand = await Hand.on(panel.page);
  const opener = panel.button('Open');
  await opener.hover();
  await panel.root.locator('cb-inbox dialog').evaluate((dialog: HTMLDialogElement) => dialog.showModal());

  const closedAt = await hand.deliberately('tap', panel.button('Not now'));
  await panel.button('Not now').waitFor({ state: 'hidden' });
  await hand.tap(await centreOf(opener), closedAt + GAP_MS);

  const openedAt = await hand.deliberately('tap', opener);
  await expect.poll(() => opener.getAttribute('value')).toBe('Garage');
  await panel.text('Garage').evaluate((name) => name.replaceChildren('Door'));
  await hand.tap(await centreOf(opener), openedAt + GAP_MS);
  await opener.hover();
  expect(await opener.getAttribute('value')).toBe('Garage');
});
