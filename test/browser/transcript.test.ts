import { expect, test } from 'vitest';
import { call, exec, hold, patch, say, think } from '../../dev/service/model.ts';
import { paint, search } from '../../dev/service/model-media.ts';
import { expectAccessible } from './axe.ts';
import { proxiedBrowserForFile } from './fixture.ts';

const { open, model, bridge } = await proxiedBrowserForFile();

test('a turn shows its plan, folded steps, image, coloured code and files, and a failure can be tried again', async () => {
  const chat = await bridge.newChat();
  const plan = [
    { step: 'Read up', status: 'completed' },
    { step: 'Write the automation', status: 'in_progress' },
  ];
  const answer = `See [the notes](${chat.workspace}/notes.md:1).\n\n\`\`\`yaml\n# At dusk\nalias: "Porch"\nenabled: true\n\`\`\``;
  model.when(
    'Light the porch',
    [call('update_plan', { plan })],
    [think('**Looking around**\n\nFirst the files.'), search('porch lights'), exec('false')],
    [patch('*** Add File: notes.md\n+Dusk is best')],
    [paint('A porch')],
    [say(answer)],
  );
  await bridge.runTurn(chat, 'Light the porch');
  model.when('And the hall', { status: 400, body: { error: { message: 'Not now' } } }, [say('Hall done')]);
  await bridge.runTurn(chat, 'And the hall');

  const panel = await open({ path: `/codex/chat/${chat.id}` });
  const { transcript, page } = panel;
  await panel.text('Plan: 1 of 2 done').waitFor();
  await transcript.locator('cb-preview img').waitFor();
  expect(await transcript.locator('pre .property').first().textContent()).toBe('alias');
  expect(await transcript.getByText('porch lights').count()).toBe(0);
  await transcript.getByRole('button', { name: /4 steps.*1 failed/ }).press('Enter');
  await transcript.getByText('porch lights').waitFor();
  await panel.button('Copy message').first().click();
  expect(await panel.clipboard()).toBe('Light the porch');
  await expectAccessible(page);

  await panel.button('the notes').click();
  await panel.root.getByRole('dialog').getByText('Dusk is best').waitFor();
  await page.keyboard.press('Escape');
  await transcript.locator('cb-failure').getByRole('button').click();
  await panel.text('Hall done').waitFor();
});

test('a link leads to its message, and scrolling pages both ways in place with a bounded page', async () => {
  const chat = await bridge.newChat();
  model.when(
    'Many',
    Array.from({ length: 420 }, (_, index) => say(`Line ${index}.`)),
  );
  await bridge.runTurn(chat, 'Many');
  const [target] = await bridge.items(chat);
  const panel = await open({ path: `/codex/chat/${chat.id}/${target.id}` });
  const marked = panel.transcript.locator('[aria-current] p');
  await expect.poll(async () => (await marked.boundingBox()).y).toBeLessThan(300);
  expect(await marked.textContent()).toBe(target.text);

  const scroller = panel.root.getByRole('region', { name: 'Conversation' });
  const shown = async () =>
    (await panel.transcript.locator('cb-markdown p').allTextContents()).map((text) => Number(/\d+/.exec(text)));
  const top = async (line) => (await panel.text(`Line ${line}.`).boundingBox()).y;
  for (let [first] = await shown(); first > 0; [first] = await shown()) {
    await scroller.evaluate((element) => element.scrollTo(0, 0));
    await expect.poll(async () => (await shown())[0]).toBeLessThan(first);
    await expect.poll(async () => Math.abs((await top(first)) - 140)).toBeLessThan(60);
  }
  expect(await shown()).toEqual(Array.from({ length: 299 }, (_, index) => index));

  for (let last = 298; last < 419; last = (await shown()).at(-1)) {
    await scroller.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await expect.poll(async () => (await shown()).at(-1)).toBeGreaterThan(last);
  }
  expect(await shown()).toEqual(Array.from({ length: 300 }, (_, index) => index + 120));
});

test('a reply is whole after a dropped socket, and after the panel was taken off the page', async () => {
  const [dropped, removed] = [hold(), hold()];
  model.when('Count', [say(['one ', dropped, 'two ', removed, 'three'])]);
  const panel = await open();
  const shows = (text) =>
    expect
      .poll(async () => (await panel.transcript.locator('cb-markdown p').allTextContents()).join('|').trim())
      .toBe(text);
  await panel.send('Count');
  await shows('one');
  await panel.root.evaluate(({ hass }) => hass.connection.socket.close());
  dropped.release();
  await shows('one two');

  // Home Assistant does this to the panel of a tab that stays hidden.
  const putBack = await panel.root.evaluateHandle((element) => {
    const { parentNode } = element;
    element.remove();
    return () => parentNode.append(element);
  });
  removed.release();
  await expect.poll(async () => (await bridge.get(`/v1/chats/${panel.chatId}`)).status).toBe('idle');
  await putBack.evaluate((run) => run());
  await shows('one two three');
});
