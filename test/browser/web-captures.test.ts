import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { call, say } from '../../dev/service/model.ts';
import { startNetwork } from '../stack/network.ts';
import { QUOTE_FORM, QUOTE_SENT, tariffSite } from '../stack/web-pages.ts';
import { expectAccessible } from './axe.ts';
import { browserForFile, PHONE } from './fixture.ts';

const network = await startNetwork();
afterAll(network.stop);
const url = 'http://tariffs.example.com/';
const quotes: string[] = [];
await network.serve(url, tariffSite(quotes));
const { open, model, bridge } = await browserForFile({ bridge: { network, args: ['--enable-browser'] } });
const use = (tool: string, input = {}) => [call(`browser_${tool}`, input, 'mcp__tools')];

test.each([
  ['desktop', {}],
  ['phone', { ...PHONE, colorScheme: 'dark' as const }],
])('on a %s, a form is approved by its picture, and the captures are previewed', async (name, device) => {
  const steps = [
    use('open', { url }),
    use('screenshot'),
    use('save_pdf'),
    use('type', { ...QUOTE_FORM, submit: true }),
  ];
  model.when('Get me a quote', ...steps, [say('It is 41 a month.')]);
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const panel = await open({ path: `/codex/chat/${chat.id}`, ...device });
  const photograph = (what: string) =>
    process.env.SCREENSHOTS && panel.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${what}.png`) });
  await panel.send('Get me a quote');

  const card = panel.root.locator('cb-approval');
  await card.getByText('Open tariffs.example.com').waitFor();
  await card.locator('button.primary').click();
  await card.getByText('Set the field “Postcode” to "SW1 Ä"').waitFor();
  await card.locator('img').evaluate((picture: HTMLImageElement) => picture.decode());
  await photograph('approval');
  await expectAccessible(panel.page);
  await card.locator('button.primary').click();
  await panel.text('It is 41 a month.').waitFor();
  expect(quotes.splice(0)).toEqual([QUOTE_SENT]);
  await photograph('transcript');

  await panel.button('Files and changes').click();
  const files = panel.root.locator('cb-file-browser');
  await files.getByText('captures', { exact: true }).click();
  await files.getByText('page.pdf', { exact: true }).click();
  await panel.root.locator('[aria-label="Page 1 of 1"][aria-busy=false] canvas').waitFor();
  await photograph('pdf');
  await panel.button('captures').click();
  await files.getByText('page.png', { exact: true }).click();
  await panel.root
    .locator('cb-preview img')
    .last()
    .evaluate((picture: HTMLImageElement) => picture.decode());
});

test('a pasted address becomes a grant for its site', async () => {
  const panel = await open({ path: '/codex/security/allowed', ...PHONE });
  const field = panel.field('Let the browser open a site without asking');
  await field.fill('192.168.1.1');
  await panel.button('Allow site').click();
  await panel.text('Enter the name of a site').waitFor();
  await field.fill(' HTTPS://www.Example.org/manual?page=2 ');
  await panel.button('Allow site').click();
  await panel.text('Open pages on example.org').waitFor();
  if (process.env.SCREENSHOTS) await panel.page.screenshot({ path: join(process.env.SCREENSHOTS, 'site.png') });
  expect((await bridge.get('/v1/grants')).items).toMatchObject([{ key: 'browser_site:example.org' }]);
});

test('with only the browser on, Extensions tells of its isolation, and offers to clean up', async () => {
  const panel = await open({ path: '/codex/extensions', ...PHONE });
  const { page } = panel;
  const noLabel = panel.text('AppArmor’s second layer is not checked');
  await noLabel.waitFor();
  expect(await panel.button('Clean up').count()).toBe(0);

  // No process survives SIGKILL to order, so these answers are played. test/workers has the Bridge's side.
  const problem = (message: string) => ({ code: 'played', message });
  const kinds = [{ name: 'browser', problem: problem('The browser cannot be isolated here.'), running: 0 }];
  const status = { kinds, label_checked: false, blocked: problem('A program may not have stopped.') };
  await page.route('**/v1/workers', (route) => route.fulfill({ json: status }));
  const stillThere = { status: 503, json: { error: problem('It still has not stopped.') } };
  await page.route('**/v1/workers/recover', (route) => route.fulfill(stillThere));
  await page.reload();
  await panel.text('The browser cannot be isolated here.').waitFor();
  expect(await noLabel.count()).toBe(0);
  await panel.button('Clean up').click();
  await panel.text('It still has not stopped.').waitFor();
  await expectAccessible(page);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, 'clean-up.png') });

  await page.unrouteAll();
  await panel.button('Clean up').click();
  await noLabel.waitFor();
  expect(await panel.root.getByText(/not (have )?stopped/).count()).toBe(0);
});
