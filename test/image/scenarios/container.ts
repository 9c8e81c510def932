// The container's life: health, stopping, and starting on restored files.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { App, readyApp } from '../guest/app.ts';
import { docker } from '../guest/docker.ts';
import { check } from '../guest/suite.ts';
import { run, slowlyUntil } from '../guest/system.ts';

const app = await readyApp();
const chat = await app.newChat();
await app.shell(chat, 'echo kept >notes.txt');

await check("Docker's health check passes", () =>
  slowlyUntil('health', async () => (await docker('inspect', '-f', '{{.State.Health.Status}}', app.id)) === 'healthy'),
);

await check('nothing outside the volumes, /run and /tmp has changed', async () => {
  const changes = (await docker('diff', app.id)).split('\n');
  const expected = /^. \/(data|config|run(\/codex-bridge.*)?|usr(\/sbin(\/docker-init)?)?)$/;
  assert.deepEqual(
    changes.filter((change) => !expected.test(change)),
    [],
  );
});

await check("the Supervisor's backup commands work", async () => {
  const backup = (edge) => docker('exec', app.id, 'codex-bridge', 'backup', edge, '--data', '/data/bridge');
  await backup('begin');
  assert(existsSync(app.path('/data/bridge/backup.sqlite')));
  await backup('end');
});

await check('it stops cleanly', async () => assert.equal(await app.stop(), 0));

await check('chats, files and the sign-in survive a restore with other owners', async () => {
  await run('chown', '-hR', '1234:1234', app.path('/data/bridge'), app.path('/config'));
  const restored = await App.start({ volumes: app.volumes });
  assert.equal((await restored.waitForAccount()).status, 'signed_in');
  assert.match(await restored.shell(chat, 'echo more >>notes.txt; xargs <notes.txt'), /kept more/);
});
