// The contained browser under its enforcing profile, and off when its proof fails.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { call, hold, say } from '../../../dev/service/model.ts';
import { QUOTE_FORM, QUOTE_SENT, tariffSite } from '../../stack/web-pages.ts';
import { App } from '../guest/app.ts';
import { model, SLUG } from '../guest/app-client.ts';
import { addresses } from '../guest/network.ts';
import { check } from '../guest/suite.ts';
import { loadProfile, run, slowlyUntil } from '../guest/system.ts';

// The guest has no network device, so both are on its loopback.
const [PUBLIC, LAN] = ['93.184.216.1', '192.168.77.1'];
for (const address of [PUBLIC, LAN]) await run('ip', 'address', 'replace', address, 'dev', 'lo');
addresses.set('tariffs.example.com', PUBLIC).set('inside.example.com', LAN);
const quotes: string[] = [];
let lanConnections = 0;
createServer(tariffSite(quotes)).listen(80, PUBLIC).unref();
createServer()
  .on('connection', () => lanConnections++)
  .listen(80, LAN)
  .unref();

const options = { enable_browser: true };
const use = (tool: string, input: object = {}) => [call(`browser_${tool}`, input, 'mcp__tools')];

/** The guest's processes that carry the browser's label, with what /proc says of each. */
function browserProcesses() {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
      const label = read('attr/current').trim();
      return label.includes('//browser') ? [{ label, command: read('cmdline'), status: read('status') }] : [];
    } catch {
      return [];
    }
  });
}

await check('Codex reads a page, sends a form and saves captures, in a confined browser', async () => {
  const app = await App.start({ options });
  await app.becomeReady();
  assert.deepEqual((await app.get('/v1/capabilities')).browser, { available: true, reason: null });
  const chat = await app.newChat({ model: 'gpt-5.5' });
  const pause = hold();
  const steps = [
    use('open', { url: 'http://tariffs.example.com' }),
    use('read'),
    use('screenshot'),
    use('save_pdf'),
    use('type', QUOTE_FORM),
    use('click', { ref: 3 }),
    use('open', { url: 'http://inside.example.com' }),
  ];
  model.when('Browse', ...steps, [pause, say('Done')]);
  await app.send(chat, 'Browse');
  await slowlyUntil('the steps', async () => {
    for (const { id } of (await app.get('/v1/approvals')).items) {
      await app.post(`/v1/approvals/${id}`, { decision: 'approve' });
    }
    return model.requestsFor('Browse').length > steps.length;
  });
  const running = browserProcesses();
  pause.release();

  const outputs = model.requestsFor('Browse').at(-1).outputs.join('\n');
  assert.match(outputs, /Night rate: 18 cents[\s\S]*Your quote is 41[\s\S]*does not lead to the public internet/);
  assert.deepEqual([quotes, lanConnections], [[QUOTE_SENT], 0]);
  assert.deepEqual(readdirSync(app.path(chat.workspace, 'captures')).sort(), ['page.pdf', 'page.png']);

  assert.deepEqual([...new Set(running.map(({ label }) => label))], [`${SLUG}//browser (enforce)`]);
  const renderer = running.find(({ command }) => command.includes('--type=renderer'))?.status ?? 'No renderer';
  // Chromium's own sandbox adds a filter and a PID namespace to those of the worker.
  assert.match(renderer, /^Seccomp_filters:\s+2$/m);
  assert.match(renderer, /^NSpid:(\s+\d+){4,}$/m);
  await slowlyUntil('the browser to end', async () => browserProcesses().length === 0);
});

await check('it stays off when its proof fails, and chats go on', async () => {
  const lax = readFileSync('/job/app.apparmor', 'utf8').replace('profile browser flags=(', '$&complain,');
  writeFileSync('/job/lax.apparmor', lax);
  await loadProfile('lax', 'local_lax');
  const app = await App.start({ options, apparmor: 'local_lax' });
  await app.becomeReady();
  const { available, reason } = (await app.get('/v1/capabilities')).browser;
  assert.equal(available, false);
  assert.match(reason, /cannot be isolated here.*not enforced/);
  const [step] = use('open', { url: 'http://tariffs.example.com' });
  assert.doesNotMatch(await app.act(await app.newChat({ model: 'gpt-5.5' }), step), /Tariffs/);
  assert.deepEqual(browserProcesses(), []);
  await app.stop();
});
