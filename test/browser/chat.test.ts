import { expect, test } from 'vitest';
import { fail, hold, say } from '../../dev/service/model.ts';
import { browserForFile, PHONE } from './fixture.ts';

const { open, model, bridge, ha } = await browserForFile();

const prompts = async (id: string) =>
  (await bridge.items({ id })).filter(({ kind }) => kind === 'user').map(({ text }) => text);

test('Markdown is drawn, and hostile Markdown stays text', async () => {
  const hostile = [
    '<script>window.hit = 1</script>',
    '<img src="http://outside.test/a.png" onerror="window.hit = 1">',
    '<iframe src="http://outside.test/"></iframe><style>* { display: none }</style>',
  ];
  const answer = [
    ...hostile,
    '[a](javascript:window.hit=1) [b](JaVaScRiPt&#58;window.hit=1) [c](data:text/html,x) [d](/config) <javascript:x>',
    '![leak](http://outside.test/b.png) [docs](https://outside.test/docs)',
    '| Room | Note |\n|---|--:|\n| Hall | 20 &deg;C &lt;b&gt; |',
    '```"><img src=x>\na &amp; <b>\n```',
    'The end.',
  ];
  model.when('Show Markdown', [say(answer.map((block) => `${block}\n\n`))]);
  const panel = await open();
  await panel.send('Show Markdown <b>now</b>');
  const { transcript } = panel;
  await transcript.getByText('The end.').waitFor();

  for (const text of hostile) expect(await transcript.getByText(text).count()).toBe(1);
  expect(await transcript.locator('script, img, iframe, b').count()).toBe(0);
  const links = await transcript.locator('a').evaluateAll((all) => all.map((link) => link.href));
  expect(links).toEqual(expect.arrayContaining(['http://outside.test/b.png', 'https://outside.test/docs']));
  expect(links.filter((href) => !/^https?:\/\/outside\.test\//.test(href))).toEqual([]);
  expect(await transcript.getByRole('cell').allTextContents()).toEqual(['Hall', '20 °C <b>']);
  await panel.button('Copy code').click();
  expect(await panel.clipboard()).toBe('a &amp; <b>');
  expect(await panel.page.evaluate(() => 'hit' in window)).toBe(false);
});

test.each([
  ['a phone', PHONE],
  ['a desktop', {}],
])("on %s, an answer shows what its turn cost, with the guardian's share", async (where, screen) => {
  model.when(`Cost on ${where}`, [say('The hall light is off.')]);
  const panel = await open(screen);
  await panel.send(`Cost on ${where}`);
  const share = panel.text(/^\(guardian: 1 request, \S+ tokens\)$/);
  await share.waitFor();
  const { requests, tokens } = (await bridge.items({ id: panel.chatId })).at(-1)?.cost ?? {};
  expect(await share.locator('..').innerText()).toContain(`${requests} requests, ${tokens} tokens`);
  expect(await share.evaluate((element) => element.getBoundingClientRect().right <= innerWidth)).toBe(true);
});

test('a reply has no gap or repeat after a reload and a restart of Home Assistant', async () => {
  const [reload, restart, end] = [hold(), hold(), hold()];
  model.when('Count', [say(['one ', reload, 'two ', restart, 'three ', end, 'four'])]);
  const panel = await open();
  const reply = () => panel.transcript.locator('cb-markdown p').allTextContents();
  const shows = (text: string) => expect.poll(async () => (await reply()).join('|').trim()).toBe(text);
  await panel.send('Count');
  await shows('one');
  await panel.page.reload();
  reload.release();
  await shows('one two');

  await panel.message.fill('Half a thought');
  const restarted = ha.restart();
  await panel.text('Connecting to Codex').waitFor();
  restart.release();
  await restarted;
  await shows('one two three');
  end.release();
  await shows('one two three four');
  expect(await panel.message.inputValue()).toBe('Half a thought');
});

test('Stop keeps the partial answer, and a failed turn gives its cause', async () => {
  model.when('Go on for ever', [say(['So far', hold()])]);
  model.when('Overflow', [fail('context_length_exceeded', 'Too long')]);
  const panel = await open();
  await panel.send('Go on for ever');
  await panel.text('So far').waitFor();
  await panel.button('Stop').click();
  await panel.button('Stop').waitFor({ state: 'detached' });
  expect(await panel.text('So far').isVisible()).toBe(true);

  await panel.send('Overflow');
  await panel.transcript.locator('cb-callout[level=error]').getByText('(context_full)').waitFor();
});

test('the keyboard sends, but not during a composition, and choices reach Codex', async () => {
  const panel = await open();
  const { keyboard } = panel.page;
  await panel.select('Model').selectOption('gpt-5.5');
  await panel.select('Reasoning effort').selectOption('high');
  await panel.message.fill('Keys');
  await panel.message.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await keyboard.press('Shift+Enter');
  await keyboard.type('second line');
  await keyboard.press('Enter');
  await panel.transcript.getByText('OK', { exact: true }).waitFor();
  expect(await prompts(panel.chatId)).toEqual(['Keys\nsecond line']);

  await panel.select('Mode').selectOption('read');
  await panel.send('Only look');
  expect(await bridge.get(`/v1/chats/${panel.chatId}`)).toMatchObject({
    model: 'gpt-5.5',
    effort: 'high',
    mode: 'read',
  });
});

test('a draft outlives a reload, and sending again after a lost answer starts no second turn', async () => {
  const panel = await open();
  await panel.message.fill('Exactly once');
  await panel.page.reload();
  await expect.poll(() => panel.message.inputValue()).toBe('Exactly once');

  await panel.root.evaluate(() => {
    const { fetch } = window;
    window.fetch = async (url, init) => {
      const response = await fetch(url, init);
      if (!String(url).endsWith('/turns')) return response;
      window.fetch = fetch;
      throw new TypeError('The answer was lost');
    };
  });
  await panel.button('Send').click();
  await panel.text('did not answer').waitFor();
  await panel.button('Send').click();
  await expect.poll(() => panel.message.inputValue()).toBe('');
  expect(await prompts(panel.chatId)).toEqual(['Exactly once']);
});

test('a long chat opens at its end, and a new prompt returns there', async () => {
  const lines = Array.from({ length: 130 }, (_, index) => `Line ${index}.`);
  model.when(
    'Many lines',
    lines.map((line) => say(line)),
  );
  const chat = await bridge.newChat();
  await bridge.runTurn(chat, 'Many lines');
  const panel = await open({ path: `/codex/chat/${chat.id}` });
  const top = async (text: string) => (await panel.text(text).boundingBox()).y;
  await expect.poll(() => top('Line 129.')).toBeLessThan(900);

  const shown = () => panel.transcript.locator('cb-markdown p').allTextContents();
  await panel.button('Show earlier messages').scrollIntoViewIfNeeded();
  await expect.poll(shown).toEqual(lines);
  await panel.button('Go to the latest message').click();
  await expect.poll(() => top('Line 129.')).toBeLessThan(900);

  await panel.text('Line 0.').scrollIntoViewIfNeeded();
  await panel.send('One more');
  await expect.poll(() => top('One more')).toBeLessThan(900);
});

test('a phone gets both menus, and nothing wider than its screen', async () => {
  model.when('Wide', [say(`${'x'.repeat(300)}\n\n\`\`\`\n${'y'.repeat(300)}\n\`\`\``)]);
  await bridge.runTurn(await bridge.newChat(), 'Wide things');
  const panel = await open(PHONE);
  await panel.button('Chats').click();
  await panel.link('Wide things').click();
  await panel.text('yyy').waitFor();
  await panel.select('Model').waitFor();
  for (const part of [panel.text('xxx'), panel.text('yyy'), panel.button('Send')]) {
    const { x, y, width, height } = await part.boundingBox();
    expect(x + width).toBeLessThanOrEqual(PHONE.viewport.width);
    expect(y + height).toBeLessThanOrEqual(PHONE.viewport.height);
  }
  await panel.button('Home Assistant menu').click();
  await panel.page.locator('#sidebar-config').click();
  await panel.page.waitForURL(/\/config/);
});

test('a link to an unknown chat says so', async () => {
  const panel = await open({ path: '/codex/chat/missing' });
  const { body } = await bridge.request('GET', '/v1/chats/missing');
  await panel.root.getByRole('alert').getByText(body.error.message).waitFor();
  await panel.root.getByRole('alert').getByText('(not_found)').waitFor();
  expect(await panel.button('Try again').count()).toBe(0);
});
