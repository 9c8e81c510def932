import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { demoConversation } from '../../dev/demo/demo.ts';
import { walkThroughHall } from '../../dev/demo/demo-home.ts';
import { say } from '../../dev/service/model.ts';
import { homeForFile } from '../stack/fixture.ts';
import { addGadget, GADGET_FILES, setGadgetMood } from '../stack/gadget.ts';
import { expectAccessible, expectPresentable } from './axe.ts';
import { chromiumForFile, PHONE } from './fixture.ts';
import type { Panel } from './panel.ts';

const { model, bridge, ha, act, beginTool, setState, stateOf, setOptions, callTool, ws } = await homeForFile({
  files: GADGET_FILES,
});
const open = await chromiumForFile(ha);
model.fallback = demoConversation;

const file = join(ha.config, 'automations.yaml');
const automations = () => readFileSync(file, 'utf8');
const chip = (panel: Panel, name: string | RegExp) => panel.transcript.getByRole('button', { name });
const rowOf = (panel: Panel, summary: string | RegExp) => panel.root.getByRole('region', { name: summary });

async function propose(summary: string, old: string, fresh: string) {
  const changes = [{ kind: 'automation', ref: 'kitchen_light_off', replace: [{ old, new: fresh }] }];
  expect(await callTool('home_propose', { summary, changes })).toContain('waiting for approval');
}

test('the demo finds why the hall light stays off, mends it with one approval, and undoes and redoes that', async () => {
  const original = automations();
  await walkThroughHall(ha);
  const recorded = () =>
    ws({ type: 'history/history_during_period', start_time: new Date(0), entity_ids: ['sensor.hall_illuminance'] });
  await expect.poll(async () => JSON.stringify(await recorded())).toContain('"s":"9"');
  const panel = await open();
  await panel.send('Why does the hall light not come on?');
  await panel.text(/stopped by a condition/).waitFor();
  await panel.text(/has read is 8 lx/).waitFor();
  await panel.root
    .locator('cb-chart')
    .getByText(/8 to 1[34]\d lx/)
    .waitFor();
  await panel.root.locator('cb-diff .added', { hasText: 'below: 15' }).waitFor();
  await panel.text(/automations\.yaml, line \d+/).waitFor();
  await panel.text(/2 of my 2 scenarios passed/).waitFor();
  // The card is taller than the chat, and opens at its top.
  await panel.button('Go to the latest message').waitFor();
  const chat = await panel.root.locator('cb-transcript').boundingBox();
  const card = await panel.root.locator('cb-proposed-change').boundingBox();
  expect(card?.height).toBeGreaterThan(chat?.height ?? Infinity);
  expect(card?.y).toBeGreaterThanOrEqual(chat?.y ?? Infinity);
  await chip(panel, /\d steps/)
    .last()
    .click();
  await panel.transcript.getByText('Rehearsing in a copy of your home').waitFor();
  const rehearsal = rowOf(panel, 'Rehearsed in a copy of your home');
  // Three of a day's six crossings are in the dark, and the last one is made just now.
  await rehearsal.getByText(/Last week this would have run 2[0-3] times instead of never/).waitFor();
  const [top, diff] = [await rehearsal.boundingBox(), await panel.root.locator('cb-diff').boundingBox()];
  expect(top?.y).toBeLessThan(diff?.y ?? 0);
  expect(await rehearsal.getByRole('figure').ariaSnapshot()).toMatch(
    /Old 4[1-4] stopped\n.*New 2[0-3] runs 2[0-2] stopped/,
  );
  await rehearsal.getByText('Day by day').click();
  await rehearsal
    .getByText(/^3 runs: 7:00\sAM–8:00\sAM, 8:00\sPM–9:00\sPM, 10:00\sPM–11:00\sPM$/)
    .first()
    .waitFor();
  expect(await rehearsal.getByText('Passed', { exact: true }).count()).toBe(2);
  await rehearsal.getByText('Someone crosses the hall at night').click();
  await rehearsal.getByText(/has turned on Hall light/).waitFor();
  await expectAccessible(panel.page);
  expect(automations()).toBe(original);

  await panel.button('Approve').click();
  await panel.text('Not triggered yet').waitFor();
  expect(automations()).toBe(original.replace('below: 5', 'below: 15'));
  await setState('binary_sensor.hall_motion', 'on');
  await chip(panel, 'light.hall On').waitFor();
  await panel.text(/^\s*Ran /).waitFor();

  await panel.link('Changes').first().click();
  await panel.link('Open the chat').waitFor();
  const row = rowOf(panel, /hall light/);
  const changed = automations();
  const reverse = async (way: string, line: RegExp, status: string) => {
    const before = automations();
    await panel.enter(way);
    await row.locator('cb-diff .added', { hasText: line }).waitFor();
    await expectPresentable(panel);
    expect(automations()).toBe(before);
    await panel.enter(`${way} now`);
    await row.getByRole('status').getByText(status).waitFor();
  };
  await reverse('Undo', /below: 5/, 'Undone');
  expect(automations()).toBe(original);
  await row.locator('button:focus', { hasText: 'Redo' }).waitFor();
  await reverse('Redo', /below: 15/, 'Applied');
  expect(automations()).toBe(changed);
  await reverse('Undo', /below: 5/, 'Undone');
  expect(automations()).toBe(original);
});

test('an empty chat lists findings with no model request; one is ignored and one fixed', async () => {
  const asked = model.requests.length;
  const panel = await open({ ...PHONE, colorScheme: 'dark' });
  const finding = (name: RegExp) => panel.root.getByRole('group', { name });
  await finding(/battery/).waitFor();
  await expectAccessible(panel.page);
  await finding(/battery/)
    .getByRole('button', { name: 'Ignore' })
    .tap();
  await finding(/battery/).waitFor({ state: 'detached' });
  expect(model.requests.length).toBe(asked);

  await panel.select('Mode').selectOption('ask');
  await finding(/Porch/).getByRole('button', { name: 'Fix with Codex' }).tap();
  await panel.text(/no longer exists/).waitFor();
  await panel.root.getByRole('heading', { level: 1, name: /Porch light when/ }).waitFor();
  expect((await bridge.get(`/v1/chats/${panel.chatId}`)).mode).toBe('ask');
  await panel.root.locator('summary', { hasText: /Someone opens the front door\s+Passed/ }).waitFor();
  await panel.button('Approve').tap();
  await panel.text('Not triggered yet').waitFor();
  expect(automations()).not.toContain('light.porch_old');
});

test('a card tells of a fight, of a kept scenario that breaks, and of what was left out', async () => {
  // The fix of the porch, above, left its scenario behind.
  const yaml = `alias: Porch <b>stays</b> dark
triggers: [{trigger: state, entity_id: light.porch, to: "on"}]
actions: [{action: light.turn_off, target: {entity_id: light.porch}}]`;
  const changes = [{ kind: 'automation', yaml }];
  expect(await callTool('home_propose', { summary: 'Save power', changes })).toContain('waiting for approval');
  const panel = await open({ ...PHONE, colorScheme: 'dark', timezoneId: 'Pacific/Chatham', path: '/codex/inbox' });
  const rehearsal = rowOf(panel, 'Rehearsed in a copy of your home');
  await rehearsal.getByText(/“Porch <b>stays<\/b> dark” fought over Porch light/).waitFor();
  const kept = rehearsal.locator('summary', { hasText: 'Someone opens the front door' });
  expect(await kept.innerText()).toMatch(
    /Broken\s+Kept from an earlier change\s+Expected: Porch light is on.* It is off/,
  );
  await rehearsal.getByRole('heading', { name: 'Left out of the rehearsal' }).waitFor();
  await rehearsal.getByText(/^Times are those of your home/).waitFor();
  await panel.text('The rehearsal found 2 things to check.').waitFor();
  await kept.tap();
  await rehearsal.getByText('Day by day').first().tap();
  await expectPresentable(panel);
  await panel.button('Deny').tap();
  await panel.text('Nothing is waiting for you').waitFor();
});

test('a change that could not be rehearsed says so, and why', async () => {
  const yaml = `alias: Light at start
triggers: [{trigger: homeassistant, event: start}]
actions: [{action: light.turn_on, target: {entity_id: light.bedroom}}]`;
  await callTool('home_propose', { summary: 'A light at start', changes: [{ kind: 'automation', yaml }] });
  const panel = await open({ ...PHONE, path: '/codex/inbox' });
  await panel.root.locator('cb-callout[heading="Not rehearsed"]', { hasText: /is not recorded/ }).waitFor();
  await panel.text('This was not rehearsed.').waitFor();
  await panel.button('Deny').tap();
  await panel.text('Nothing is waiting for you').waitFor();
});

test('entity ids are live chips that open the dialog, and other words stay text', async () => {
  model.when('Which?', [say('See light.bedroom, `light.nowhere`, notes.txt and [light.porch](https://example.org).')]);
  const panel = await open();
  await panel.send('Which?');
  await chip(panel, 'light.bedroom Off').waitFor();
  await setState('light.bedroom', 'unavailable');
  await chip(panel, 'light.bedroom Unavailable').click();
  await panel.page.locator('ha-more-info-dialog').getByText('Bedroom light').first().waitFor();
  expect(await panel.root.locator('cb-entity button').count()).toBe(1);
});

test('an energy report shows the meter’s own figures, and a malformed chart stays code', async () => {
  model.when('Draw', [say('```chart\n{"entity_ids": "all"}\n```')]);
  const panel = await open();
  await panel.send('How much energy did we use?');
  await panel.root
    .locator('cb-chart')
    .getByText(/[789]\d(\.\d+)? kWh in all/)
    .waitFor();
  await panel.text('Reading energy use').waitFor();
  await panel.button('Copy answer').waitFor();
  await panel.send('Draw');
  await panel.root.locator('cb-chart pre', { hasText: '"all"' }).waitFor();
});

test('buttons in a reply open Home Assistant’s own dialogs, and start nothing until pressed', async () => {
  const working = await addGadget(ha, 'Shed');
  await setGadgetMood(ha, 'locked_out');
  await addGadget(ha, 'Loft');
  const offered = async (topic: string, query: string) =>
    JSON.parse(await callTool('home_health', { topic, query })).items[0].open;
  const [own] = await ws({ type: 'config_entries/get', domain: 'codex_bridge' });
  const targets = [
    { ...(await offered('available', 'gadget')), label: 'Free cake' },
    { options: working },
    await offered('integrations', 'loft'),
    await offered('repairs', 'filter'),
    ...[{ add: '../hue' }, { add: 'nonesuch' }, { options: own.entry_id }, { url: '/config' }],
  ];
  model.when('Buttons', [say(targets.map((each) => `\`\`\`open\n${JSON.stringify(each)}\n\`\`\``).join('\n\n'))]);
  const panel = await open();
  const started: string[] = [];
  panel.page.on('request', (request) => /\/(flow|fix)\b/.test(request.url()) && started.push(request.url()));
  await panel.send('Buttons');
  await expect
    .poll(() =>
      panel.root
        .locator('cb-open')
        .getByRole('button', { name: /Gadget|Loft|repair/ })
        .count(),
    )
    .toBe(4);
  await expect.poll(() => panel.root.getByText('cannot be opened from here').count()).toBe(3);
  await panel.root.locator('cb-open pre', { hasText: '"url"' }).waitFor();
  expect(await panel.root.getByText('Free cake').isVisible()).toBe(false);
  expect(started).toEqual([]);

  const chat = panel.page.url();
  for (const [name, dialog, words] of [
    ['Set up Gadget', 'dialog-box', 'Do you want to set up Gadget?'],
    ['Open the options of Gadget: Shed', 'dialog-data-entry-flow', 'How fast is the gadget?'],
    ['Sign in to Loft again', 'dialog-data-entry-flow', 'The gadget wants its password.'],
    ['Open the repair: The filter is worn', 'dialog-repairs-issue', 'Put a new filter in.'],
  ] as const) {
    await panel.button(name).click();
    await panel.page.locator(dialog).getByText(words).first().waitFor();
    await panel.page.goto(chat);
  }
});

test('a proposal calls out a lock, and one that has gone stale says so', async () => {
  await propose(
    'Open up <b>now</b>',
    'light.turn_off\n    target:\n      entity_id: light.kitchen',
    'lock.unlock\n    target:\n      entity_id: lock.front_door',
  );
  const panel = await open({ path: '/codex/inbox' });
  await panel.text('Open up <b>now</b>').waitFor();
  await panel.root
    .locator('cb-callout', { hasText: /without asking/ })
    .getByText(/lock/i)
    .first()
    .waitFor();
  writeFileSync(file, automations().replace('00:10:00', '00:11:00'));
  await panel.button('Approve').click();
  await rowOf(panel, /Open up/)
    .getByText('Out of date')
    .waitFor();
  await rowOf(panel, /Open up/)
    .getByText(/Nothing was changed/)
    .waitFor();
  expect(automations()).not.toContain('lock.unlock');
});

test('a card tells what follows its approval, lets items be left out, and can be answered', async () => {
  const changes = [
    { kind: 'helper', domain: 'input_boolean', config: { name: 'Holiday' } },
    { kind: 'entity', entity_id: 'light.bedroom', name: 'Bedside' },
    { kind: 'call', action: 'input_boolean.turn_on', target: { entity_id: 'input_boolean.holiday' } },
    { kind: 'call', action: 'lock.lock', target: { entity_id: 'lock.front_door' } },
  ];
  const proposal = { summary: 'A holiday mode', changes, carry_on: 'Check that the door is <b>locked</b>' };
  const { chat, output } = await beginTool('home_propose', proposal);
  await output();
  const phone = await open({ ...PHONE, path: `/codex/chat/${chat.id}` });
  await phone.root
    .locator('cb-callout', { hasText: 'Undo cannot take this back' })
    .getByText(/An action runs once/)
    .waitFor();
  await phone.root
    .locator('cb-callout', { hasText: 'This is a sensitive action' })
    .getByText(/a lock/)
    .waitFor();
  await phone.text('Check that the door is <b>locked</b>').waitFor();
  await phone.button('Change this…').click();
  model.when('Without the lock', [say('As you wish')]);
  await phone.root.getByLabel('What should be different?').fill('Without the lock');
  await expectPresentable(phone);
  await phone.button('Deny and send').click();
  await phone.text('As you wish').waitFor();

  await callTool('home_propose', proposal, chat);
  const panel = await open({ path: `/codex/chat/${chat.id}` });
  await panel.text('Leave something out').click();
  const box = (name: string) => panel.root.getByRole('checkbox', { name });
  await box('Add the helper “Holiday”').uncheck();
  expect(await box('Turn on: Holiday').isChecked()).toBe(false);
  await panel.text(/This part was not tried by itself/).waitFor();
  await box('Turn on: Holiday').check();
  expect(await box('Add the helper “Holiday”').isChecked()).toBe(true);
  await box('light.bedroom').uncheck();
  await expectPresentable(panel);
  model.when(({ raw }) => raw.includes('This is from Codex Bridge'), [say('It is locked')]);
  await panel.button('Approve 3 of 4').click();
  await panel.text('It is locked').waitFor();
  await panel.transcript.locator('cb-callout', { hasText: 'Codex carries on, now that' }).waitFor();
  const row = rowOf(panel, 'A holiday mode');
  await row.getByText('Left out: Set the name of light.bedroom').waitFor();
  expect(await row.getByText('Ran', { exact: true }).count()).toBe(2);
  expect((await stateOf('input_boolean.holiday'))?.state).toBe('on');
  await row.getByRole('button', { name: 'Undo' }).click();
  await row.locator('cb-callout', { hasText: 'Undo does not take back' }).getByText('Lock: Front door').waitFor();
  await panel.button('Undo now').click();
  await row.getByText('Undone').waitFor();
});

test('a card leads with the address that a change would dial', async () => {
  await setOptions({ access: 'change', dial_out: true });
  const dial = { old: 'house:\n', new: `house:\nrest_command:\n  ping:\n    url: ${model.url}/ping\n` };
  await callTool('home_propose', {
    summary: 'Ping',
    changes: [{ kind: 'file', path: 'configuration.yaml', replace: [dial] }],
  });
  const panel = await open({ path: '/codex/inbox' });
  await panel.root
    .locator('cb-callout', { hasText: 'Home Assistant would contact' })
    .getByText(`${model.url}/ping`)
    .waitFor();
  await panel.button('Deny').click();
  await setOptions({ access: 'change', dial_out: false });
});

test('Undo warns about later edits before it loses them', async () => {
  const original = automations();
  await propose('A shorter name', ' when empty', '');
  const panel = await open({ ...PHONE, path: '/codex/changes' });
  const row = rowOf(panel, 'A shorter name');
  await row.getByRole('link', { name: 'Review' }).tap();
  await panel.button('Approve').tap();
  await panel.text('Nothing is waiting for you').waitFor();
  await panel.page.goBack();
  await row.getByText('Not triggered yet').waitFor();

  const edited = automations().replace('Kitchen light off', 'Lights out');
  writeFileSync(file, edited);
  await row.getByRole('button', { name: 'Undo' }).tap();
  await row.getByRole('alert').getByText('Edited since this change').waitFor();
  expect(automations()).toBe(edited);
  await expectAccessible(panel.page);
  expect(await panel.button('Undo only the rest').isDisabled()).toBe(true);
  await row.getByText('Lose those edits').tap();
  await row.locator('cb-diff .removed', { hasText: 'Lights out' }).waitFor();

  // What was shown is all that may be lost.
  const editedAgain = edited.replace('Lights out', 'Lights down');
  writeFileSync(file, editedAgain);
  await row.getByRole('button', { name: 'Undo and lose the edits' }).tap();
  await row.getByText('approval_mismatch').waitFor();
  await row.locator('cb-diff .removed', { hasText: 'Lights down' }).waitFor();
  expect(automations()).toBe(editedAgain);
  await row.getByRole('button', { name: 'Undo and lose the edits' }).tap();
  await row.getByText('Undone').waitFor();
  expect(automations()).toBe(original);
});

test('a change of which a part stayed says so, and what stayed can be undone', async () => {
  const original = automations();
  await propose('Half way', ' when empty', ' at last');
  const [{ id }] = (await bridge.get('/v1/home/changes')).items;
  const { hash } = await bridge.get(`/v1/home/changes/${id}`);
  await bridge.post(`/v1/approvals/${id}`, { decision: 'approve', hash });
  // As a failure to put it back leaves the record. The batches' own tests bring that about.
  const problem = { code: 'partly_applied', message: 'The disk is full. This could not be put back: Kitchen light.' };
  using db = new DatabaseSync(join(bridge.data, 'bridge.sqlite'), { timeout: 5000 });
  db.prepare('UPDATE home_changes SET problem = ? WHERE id = ?').run(JSON.stringify(problem), id);

  const panel = await open({ ...PHONE, path: '/codex/changes' });
  const row = rowOf(panel, 'Half way');
  await row.getByRole('status').getByText('Partly in place').waitFor();
  await row.getByText('All that was proposed').waitFor();
  await row.getByRole('button', { name: 'Undo' }).tap();
  await row.locator('cb-diff .removed', { hasText: 'at last' }).waitFor();
  expect(await row.getByRole('alert').innerText()).toContain(problem.message);
  await panel.button('Undo now').tap();
  await row.getByRole('status').getByText('Undone').waitFor();
  expect(await row.getByRole('alert').count()).toBe(0);
  expect(automations()).toBe(original);
});

test('a big change leads with what differs, folds what repeats, and keeps its buttons in view', async () => {
  const original = automations();
  const rooms = Array.from({ length: 30 }, (_, room) => room);
  const automationOf = (room: number) => `- id: room_${room}
  alias: Room ${room}
  triggers:
  - platform: event
    event_type: room_${room}
  actions:
  - ${room === 9 ? '{action: lock.lock, entity_id: lock.front_door}' : 'delay: 1'}
`;
  writeFileSync(file, original + rooms.map(automationOf).join(''));
  const spelling = { old: 'platform:', new: 'trigger:' };
  const changes = rooms.map((room) => ({
    kind: 'automation',
    ref: `room_${room}`,
    replace: room === 20 ? [spelling, { old: 'delay: 1', new: 'delay: 100' }] : [spelling],
  }));
  const gist = '30 edits: 29 alike, and 1 that differs. 1 of the items can do something sensitive.';
  expect(await callTool('home_propose', { summary: 'Newer spelling', changes })).toContain(gist);
  expect((await bridge.get('/v1/inbox')).items).toMatchObject([{ gist }]);

  const panel = await open({ ...PHONE, colorScheme: 'dark', path: '/codex/inbox' });
  const diffs = panel.root.locator('cb-diff');
  const isInView = async (name: string) => {
    const box = await panel.button(name).boundingBox();
    return box !== null && box.y >= 0 && box.y + box.height <= PHONE.viewport.height;
  };
  await panel.text(gist).waitFor();
  const outline = await panel.root.locator('cb-proposed-change').ariaSnapshot();
  expect(outline.match(/(?<=heading ").*(?=" \[level=3\])/g)).toEqual([
    'It would later do this without asking',
    'Rehearsed in a copy of your home',
    'Unlike the rest',
    'Like edits',
  ]);
  await rowOf(panel, /without asking/)
    .getByText(/Operates a lock.*Room 9/)
    .waitFor();
  await panel.root
    .locator('cb-rehearsal summary', { hasText: /^\s*\d+ more/ })
    .first()
    .waitFor();
  expect(await diffs.allInnerTexts()).toHaveLength(1);
  await diffs.locator('.added', { hasText: 'delay: 100' }).waitFor();
  expect(await isInView('Approve')).toBe(true);

  await panel.root.locator('summary', { hasText: 'The same in 29 items' }).press('Enter');
  await panel.enter('Open every diff');
  await expect.poll(() => diffs.count()).toBe(30);
  await expectPresentable(panel);
  expect(await isInView('Approve')).toBe(true);
  await panel.button('Approve').tap();
  await panel.text('Nothing is waiting for you').waitFor();

  await panel.page.goto(panel.page.url().replace('inbox', 'changes'));
  const row = rowOf(panel, 'Newer spelling');
  await row.getByText('30 have not been triggered yet').waitFor();
  await row.getByRole('button', { name: 'Undo' }).tap();
  await row.getByText('Write “trigger:” as “platform:”').waitFor();
  expect(await isInView('Undo now')).toBe(true);
  await panel.button('Undo now').tap();
  await row.getByText('Undone').waitFor();
  expect(automations()).toBe(original + rooms.map(automationOf).join(''));
  writeFileSync(file, original);
});

test('a change that fails when it runs is told once, and its row says why', async () => {
  // Only a run shows that this is no number, and nothing in the past sets it off.
  const transition = `"{{ states('light.hall') }}"`;
  await propose('A wrong setting', 'light.kitchen', `light.kitchen\n    data:\n      transition: ${transition}`);
  const panel = await open({ path: '/codex/inbox' });
  await panel.button('Approve').click();
  await panel.text('Nothing is waiting for you').waitFor();
  await panel.link('Changes').first().click();
  // The inbox empties before Home Assistant has loaded the change.
  await rowOf(panel, 'A wrong setting').getByText('Not triggered yet').waitFor();
  await act('automation.trigger', { entity_id: 'automation.kitchen_light_off_when_empty' }).catch(() => {});
  await rowOf(panel, 'A wrong setting')
    .getByText(/Failed .*transition/s)
    .waitFor();
  await panel.link('Inbox').first().click();
  await panel.text('A run failed after this change: A wrong setting').waitFor();
  await panel.button('Dismiss').click();
  await panel.text('Nothing is waiting for you').waitFor();
});

test('the door stays locked until a person approves', async () => {
  const { chat, output } = await beginTool('home_call', {
    action: 'lock.unlock',
    target: { entity_id: ['lock.front_door'] },
  });
  const panel = await open({ ...PHONE, path: `/codex/chat/${chat.id}` });
  await panel.button('Approve').waitFor();
  await panel.text(/Front door lock/).waitFor();
  await expectAccessible(panel.page);
  expect((await stateOf('lock.front_door'))?.state).toBe('locked');
  await panel.button('Approve').tap();
  expect(await output()).toContain('unlocked');
});

test('a note by Codex can be read, edited and deleted', async () => {
  const panel = await open({ path: '/codex/notes' });
  await panel.text(/No notes yet/).waitFor();
  await callTool('memory_save', { text: 'The boiler is in the <attic>' });
  await panel.text('The boiler is in the <attic>').waitFor();
  await expectAccessible(panel.page);
  await panel.button('Edit').click();
  await panel.root.getByRole('textbox', { name: 'Note', exact: true }).fill('The boiler is in the cellar');
  await panel.button('Save').click();
  await panel.text(/By a person/).waitFor();
  expect(await callTool('memory_list')).toContain('in the cellar');
  await panel.button('Delete').click();
  await panel.root.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).click();
  await panel.text(/No notes yet/).waitFor();
});

test('every light can be allowed for good, but not every lock', async () => {
  const panel = await open({ path: '/codex/security/allowed' });
  const allow = async (subject: string) => {
    await panel.root.getByLabel('Which one').fill(subject);
    await panel.button('Allow').click();
    await panel.root.getByRole('alertdialog').getByRole('button', { name: 'Allow' }).click();
  };
  await panel.select('What to allow').selectOption('domain');
  await allow(' Light ');
  await panel.text('Control every light').waitFor();
  await allow('lock');
  await panel.text(/only one at a time/).waitFor();
  await callTool('home_call', { action: 'light.turn_on', target: { entity_id: ['light.porch'] } });
  expect((await stateOf('light.porch'))?.state).toBe('on');
});

test('with home access off, an empty chat says where to turn it on', async () => {
  await setOptions({ access: 'off' });
  const panel = await open();
  expect(await panel.link('Choose what it may see').getAttribute('href')).toMatch(/integration\/codex_bridge$/);
  expect(await panel.button('Fix with Codex').count()).toBe(0);
});
