import { afterAll, expect, test } from 'vitest';
import { call, exec, say } from '../../dev/service/model.ts';
import { homeForFile } from '../stack/fixture.ts';
import { addPhone } from '../stack/phone.ts';
import { expectAccessible } from './axe.ts';
import { chromiumForFile, PHONE } from './fixture.ts';
import type { Panel } from './panel.ts';

const { model, bridge, ha, stateOf, beginTool } = await homeForFile({ configuration: 'mobile_app:' });
const open = await chromiumForFile(ha);
const phone = await addPhone(ha.url, ha.adminToken, 'Own phone');
const tablet = await addPhone(ha.url, ha.userToken, 'Hall tablet');
afterAll(() => [phone, tablet].forEach((each) => void each.close()));

const timing = { start: '2040-01-02T07:00', rrule: 'FREQ=DAILY' };
const create = (name: string, choices = {}) => bridge.post('/v1/schedules', { name, prompt: name, timing, ...choices });
const stored = async (name: string) => (await bridge.get('/v1/schedules')).items.find((each) => each.name === name);
const field = (panel: Panel, name: string) => panel.root.getByLabel(name, { exact: true });
const box = (panel: Panel, name: string) => panel.root.getByRole('checkbox', { name });
const choose = (panel: Panel, name: string, label: string) => panel.select(name).selectOption({ label });
const nextRuns = (panel: Panel) => panel.root.getByRole('list', { name: 'Next runs' }).getByRole('listitem');

const toSchedules = (panel: Panel) => panel.root.getByRole('link', { name: 'Schedules', exact: true }).click();

async function save(panel: Panel) {
  await panel.button('Save').click();
  await panel.button('Run now').waitFor();
}

async function expectUsable({ page, root }: Panel) {
  await expectAccessible(page);
  const spill = (column: Element) => column.scrollWidth - column.clientWidth;
  expect(await root.locator('.page').evaluate(spill)).toBe(0);
}

test('a schedule is made on a phone without writing a rule, and its result arrives', async () => {
  model.when('Brief me', [say('**Two windows** are <open>\n\nThe rest is fine.')]);
  const project = await bridge.post('/v1/projects', { name: 'House' });
  const panel = await open({ ...PHONE, colorScheme: 'dark', path: '/codex/schedules' });
  await panel.link('New schedule').click();
  await field(panel, 'Name').fill('Briefing');
  await panel.root.getByRole('textbox', { name: 'What should Codex do?' }).fill('Brief me');
  await choose(panel, 'Repeat', 'On certain days of the week');
  for (const day of ['Mon', 'Wed', 'Thu']) await box(panel, day).uncheck();
  await field(panel, 'Time').fill('06:45');
  await field(panel, 'Starting on').fill('2040-01-02');
  await panel.text(/Every week on Tuesday and Friday at 06:45/).waitFor();
  await expect.poll(() => nextRuns(panel).first().innerText()).toMatch(/Tue, Jan 3, 2040, 6:45/);
  await expectUsable(panel);

  await choose(panel, 'Runs in', 'House');
  await choose(panel, 'Notify a phone', 'Hall tablet');
  await choose(panel, 'When to notify', 'If there is something to report');
  await panel.select('Which one').fill(' Light.Hall ');
  await panel.button('Allow').click();
  await expectUsable(panel);
  await panel.text('Limits, condition and tools').click();
  await choose(panel, 'Mode', 'Read only');
  await field(panel, 'Stop a run after (minutes)').fill('5');
  await box(panel, 'Make up for a missed run').check();
  await panel.root.getByRole('textbox', { name: 'Run only if' }).fill('condition: nonsense');
  await panel.button('Save').click();
  await panel.text(/The condition cannot be used/).waitFor();
  await expectUsable(panel);
  await panel.root.getByRole('textbox', { name: 'Run only if' }).fill('{{ true }}');
  await panel.root.getByRole('switch', { name: /Search at OpenAI/ }).check();
  await save(panel);
  expect(await stored('Briefing')).toMatchObject({
    timing: { start: '2040-01-02T06:45:00', rrule: 'FREQ=WEEKLY;BYDAY=TU,FR' },
    target: { kind: 'new_chat', project_id: project.id },
    notify: { when: 'report' },
    grants: [{ key: 'home_entity:light.hall' }],
    tool_policy: { allow: ['web'], deny: [] },
    ...{ mode: 'read', time_limit_minutes: 5, catch_up: true, condition: '{{ true }}' },
  });

  await panel.button('Run now').click();
  await panel.text('Two windows are <open>').waitFor();
  await expectUsable(panel);
  await expect.poll(() => tablet.received).toMatchObject([{ title: 'Briefing', message: 'Two windows are <open>' }]);
  await panel.link('Inbox, 1 waiting').click();
  await panel.link('Open the schedule').waitFor();
  await panel.text('Briefing: Two windows are <open>').waitFor();
  await expectUsable(panel);
  await panel.button('Dismiss').click();
  await panel.text('Nothing is waiting for you').waitFor();
});

test('a pasted rule is put into words, and an edit made elsewhere loses nothing', async () => {
  const { id, revision } = await create('Bins', { grants: ['home_entity:light.hall'] });
  const panel = await open({ path: `/codex/edit-schedule/${id}` });
  await choose(panel, 'Repeat', 'Every month, on a weekday');
  await panel.text(/Every month on the 1st Monday at 07:00/).waitFor();
  await panel.root.locator('form').getByText('Advanced', { exact: true }).click();
  await field(panel, 'Recurrence rule').fill('FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30');
  await panel.text(/This rule never occurs/).waitFor();
  await field(panel, 'Recurrence rule').fill(' rrule:freq=weekly;interval=2;byday=sa;count=2');
  await field(panel, 'Time zone').fill('Australia/Lord_Howe');
  await panel.text('Every 2 weeks on Saturday at 07:00, 2 times (Australia/Lord_Howe)').waitFor();
  expect(await nextRuns(panel).allInnerTexts()).toEqual([
    expect.stringMatching(/Jan 7, 2040, 7:00/),
    expect.stringMatching(/Jan 21, 2040, 7:00/),
  ]);
  await expectUsable(panel);

  await bridge.patch(`/v1/schedules/${id}`, { revision, prompt: 'Which bin?', grants: [] });
  await box(panel, 'Change the notes').check();
  await panel.button('Save').click();
  await panel.button('Add my changes to it').click();
  await panel.button('Run now').waitFor();
  expect(await stored('Bins')).toMatchObject({
    prompt: 'Which bin?',
    grants: [{ key: 'memory:notes' }],
    timing: { rrule: 'FREQ=WEEKLY;INTERVAL=2;BYDAY=SA;COUNT=2', time_zone: 'Australia/Lord_Howe' },
  });
});

test('unsaved edits outlast leaving and a reload, and still meet an edit made meanwhile', async () => {
  const { id, revision } = await create('Ferns', { grants: ['home_entity:light.hall'] });
  const panel = await open({ path: `/codex/edit-schedule/${id}` });
  const subject = panel.root.getByPlaceholder('light.');
  await field(panel, 'Name').fill('Roses');
  await box(panel, 'Change the notes').check();
  await subject.fill('light.por');
  await panel.detour();
  expect(await subject.inputValue()).toBe('light.por');
  await bridge.patch(`/v1/schedules/${id}`, { revision, prompt: 'Water them', grants: [] });
  await panel.page.reload();
  await panel.text('You left these changes unsaved').waitFor();
  await panel.button('Save').click();
  await panel.button('Add my changes to it').click();
  await panel.button('Run now').waitFor();
  expect(await stored('Roses')).toMatchObject({ prompt: 'Water them', grants: [{ key: 'memory:notes' }] });

  await panel.link('Edit').click();
  await field(panel, 'Name').fill('Weeds');
  expect(await panel.button('Discard changes').count()).toBe(0);
  await panel.detour();
  await panel.button('Discard changes').click();
  await expect.poll(() => field(panel, 'Name').inputValue()).toBe('Roses');
  await field(panel, 'Name').fill('Weeds');
  await panel.link('Cancel').click();
  await panel.link('Edit').click();
  expect(await field(panel, 'Name').inputValue()).toBe('Roses');
});

test('run now offers the grant that it lacked, and the next run does not ask', async () => {
  const { id } = await create('Light the hall', {
    target: { kind: 'chat', chat_id: (await bridge.newChat({ model: 'gpt-5.5' })).id },
  });
  const switchOn = call('home_call', { action: 'light.turn_on', target: { entity_id: ['light.hall'] } }, 'mcp__tools');
  model.when('Light the hall', [switchOn], [say('I was not allowed')], [switchOn], [say('It is on')]);
  const panel = await open({ path: `/codex/schedule/${id}` });
  await panel.button('Run now').click();
  await panel.button('Deny').click();
  await panel.text('I was not allowed').waitFor();
  await panel.text('This run needed permission').waitFor();
  await expectUsable(panel);
  expect(await stateOf('light.hall')).toMatchObject({ state: 'off' });
  await panel.root.getByRole('button', { name: /^Allow: / }).click();
  await panel.text(/^Allowed$/).waitFor();
  await panel.button('Run now').click();
  await panel.text('It is on').waitFor();
  expect(await stateOf('light.hall')).toMatchObject({ state: 'on' });
});

test('schedules are paused one by one or all at once, and one whose chat is gone is mended', async () => {
  const chat = await bridge.newChat();
  await create('Steady');
  const { id } = await create('Moved', { target: { kind: 'chat', chat_id: chat.id } });
  const panel = await open({ path: `/codex/schedule/${id}` });
  await panel.button('Pause').click();
  await toSchedules(panel);
  await panel.button('Pause all').click();
  await panel.link('Steady').getByText('Paused').waitFor();
  await panel.button('Resume all').click();
  await panel.link('Steady').getByText('Next:').waitFor();
  await expectUsable(panel);
  await panel.link('Moved Paused').click();
  await panel.button('Resume').click();
  await panel.button('Pause').waitFor();

  await bridge.request('DELETE', `/v1/chats/${chat.id}`);
  await panel.button('Run now').click();
  await panel.text(/Its chat or project has changed or is gone/).waitFor();
  await panel.link('Edit').click();
  await choose(panel, 'Runs in', 'A new chat each time');
  await save(panel);
  expect(await stored('Moved')).toMatchObject({ paused: null, target: { kind: 'new_chat' } });
  await panel.button('Delete').click();
  await panel.root.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).click();
  await panel.link('New schedule').waitFor();
  expect(await stored('Moved')).toBeUndefined();
});

test('a schedule that Codex proposes is added by approving it', async () => {
  await beginTool('schedule_propose', { name: 'Plants', prompt: 'Check the soil', ...timing });
  const panel = await open({ path: '/codex/inbox' });
  await panel.text(/Every day at 07:00/).waitFor();
  await expectUsable(panel);
  expect(await stored('Plants')).toBeUndefined();
  await panel.button('Approve').click();
  await toSchedules(panel);
  await panel.link('Plants').waitFor();
});

test('the budget is set, shows usage by source, and gives the reason for a skip', async () => {
  model.when('Count', [say('Three')]);
  const { id } = await create('Count');
  await bridge.post(`/v1/schedules/${id}/run`);
  await expect.poll(async () => (await stored('Count')).last_run.status).toBe('completed');
  const panel = await open({ ...PHONE, path: '/codex/settings' });
  await panel.root.getByRole('row', { name: /Count Schedule 1 / }).waitFor();
  await choose(panel, 'Keep for your own chats', '75%');
  await panel.text(/They resume /).waitFor();
  await expectUsable(panel);

  await panel.page.goto(new URL('/codex/schedules', panel.page.url()).href);
  await panel.link('See the budget').waitFor();
  await expectUsable(panel);
  await panel.link('Count').click();
  await panel.button('Run now').click();
  await panel.text('Skipped').waitFor();
  await panel.text((await bridge.get('/v1/budget')).stopped.message).waitFor();
  await bridge.patch('/v1/settings', { unattended_reserve_percent: 25 });
});

test('a chosen phone gets a test, and is asked only once nobody is looking at the chat', async () => {
  const chat = await bridge.newChat({ model: 'gpt-5.5', mode: 'ask' });
  const panel = await open({ path: '/codex/settings' });
  await box(panel, 'Own phone').check();
  expect(await box(panel, 'Hall tablet').isDisabled()).toBe(true);
  await expect.poll(async () => (await bridge.get('/v1/settings')).phones).toHaveLength(1);
  await panel.button('Send a test to Own phone').click();
  await expect.poll(() => phone.received.at(-1)?.message).toContain('This is a test');
  await expectUsable(panel);

  const reported = panel.page.waitForResponse(/\/viewers\//);
  await panel.root.locator(`a[href$="${chat.id}"]`).click();
  await reported;
  model.when('Make it', [exec('touch made')], [say('Done')]);
  await panel.send('Make it');
  await panel.button('Approve').waitFor();
  // A phone gets its notifications in order, so a request would have come before this.
  const before = phone.received.length;
  await bridge.post(`/v1/phones/${(await bridge.get('/v1/settings')).phones[0]}/test`);
  await expect
    .poll(() => phone.received.slice(before))
    .toMatchObject([{ message: expect.stringContaining('This is a test') }]);
  expect(JSON.stringify(phone.received)).not.toContain(chat.id);
  await toSchedules(panel);
  await phone.press(await phone.about(chat), 'Deny');
});

test('a project is opened to automations, and closed again', async () => {
  const { id } = await bridge.post('/v1/projects', { name: 'Garden' });
  const isOpen = async () => (await bridge.get(`/v1/projects/${id}`)).open_to_automations;
  const panel = await open({ path: `/codex/project/${id}` });
  await box(panel, 'Open to automations').check();
  await expect.poll(isOpen).toBe(true);
  await expectUsable(panel);
  await box(panel, 'Open to automations').uncheck();
  await expect.poll(isOpen).toBe(false);
});

test('the confirmation names the schedules that deleting a chat or project will pause', async () => {
  const project = await bridge.post('/v1/projects', { name: 'Shed' });
  const chat = await bridge.newChat({ project_id: project.id });
  await create('Oil the mower', { target: { kind: 'chat', chat_id: chat.id } });
  await create('Count the seeds', { target: { kind: 'new_chat', project_id: project.id } });

  const inChat = await open({ ...PHONE, path: `/codex/chat/${chat.id}` });
  await inChat.button('Chat options').click();
  await inChat.button('Delete').click();
  await inChat.text(/The schedule “Oil the mower” runs here. It will be paused/).waitFor();

  const panel = await open({ path: `/codex/project/${project.id}` });
  await panel.button('Delete project').click();
  await panel.text(/The schedules “Oil the mower”, “Count the seeds” run here/).waitFor();
  await panel.button('Delete').click();
  await expect.poll(async () => (await stored('Count the seeds')).paused).toBe('target');
});

test("each switch in Home Assistant's form for run sends what it shows", async () => {
  const { page } = await open({ path: '/config/tools/action?service=codex_bridge.run' });
  const form = page.locator('ha-service-control');
  const data = () => form.evaluate((control: Element & { value?: { data: object } }) => control.value?.data);
  await page.getByText('Read only').waitFor();
  for (const [label, sent] of [
    ['Read only', { read_only: true }],
    ['Wait for the answer', { wait: false }],
  ] as const) {
    const row = form.locator('ha-settings-row', { hasText: label });
    await row.locator('ha-switch').click();
    expect(await row.locator('ha-checkbox').count()).toBe(0);
    await expect.poll(data).toMatchObject(sent);
  }
});
