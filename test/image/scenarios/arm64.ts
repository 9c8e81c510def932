// The App's entry point on an arm64 kernel, under the profile but without Docker.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { patchText, viaScript } from '../../../dev/service/model.ts';
import { AppClient, model, SLUG } from '../guest/app-client.ts';
import { check } from '../guest/suite.ts';
import { loadProfile, run } from '../guest/system.ts';

const BUNDLE = '/opt/codex-bridge/dist/codex-bridge.js';

await Promise.all([run('node', BUNDLE, 'prepare-image'), loadProfile('app', SLUG)]);
const app = new AppClient();
app.prepareVolumes({ log_level: 'warn' });
const entry = ['node', BUNDLE, 'app', '--scripted-service', model.url];
const child = spawn('aa-exec', ['--profile', SLUG, '--', ...entry], { stdio: ['ignore', 'ignore', 'pipe'] });
child.stderr.pipe(process.stderr);
const closed = once(child, 'close');

try {
  await app.settle(child.pid);
  await app.becomeReady();
  const chat = await app.newChat();

  await check('Codex runs a patch and a command', async () => {
    await app.act(chat, viaScript('apply_patch', patchText('*** Add File: a.txt\n+machine')));
    assert.match(await app.shell(chat, 'uname -m >>a.txt; cat /data/bridge/token'), /No such file or directory/);
    assert.equal(readFileSync(app.path(chat.workspace, 'a.txt'), 'utf8'), 'machine\naarch64\n');
  });

  await check('a command has the child label, no network and no new namespace', () => app.assertConfined(chat));
} finally {
  child.kill();
  await closed;
}
