// The container's life: discovery, health, stopping, and starting on restored files.
import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { App, readyApp } from '../guest/app.ts';
import { docker } from '../guest/docker.ts';
import { announcements } from '../guest/network.ts';
import { check } from '../guest/suite.ts';
import { run, slowlyUntil } from '../guest/system.ts';

const app = await readyApp();
const chat = await app.newChat();
await app.shell(chat, 'echo kept >notes.txt');

await check("Docker's health check passes", () =>
  slowlyUntil('health', async () => (await docker('inspect', '-f', '{{.State.Health.Status}}', app.id)) === 'healthy'),
);

await check('it announces itself to the Supervisor', () => {
  const config = { hostname: 'local-codex-bridge', port: 8766, token: app.token };
  assert.partialDeepStrictEqual(announcements.at(-1), { service: 'codex_bridge', config });
});

await check('its user can resolve a name and read the root certificates', async () => {
  const probe = 'getent ahosts service.test; cat /etc/ssl/certs/{ca-certificates.crt,*.pem} >/dev/null';
  assert.match(await docker('exec', '--user=codex', app.id, 'bash', '-ec', probe), /^127\.0\.0\.1 .*service\.test/);
});

await check('the audit passes beside the running Bridge, with a proof of its own', async () => {
  const audit = docker('exec', app.id, 'codex-bridge', 'audit', '--json', '--data', '/data/bridge');
  const output = await audit.catch(({ stdout, stderr }) => assert.fail(stdout + stderr));
  assert.partialDeepStrictEqual(JSON.parse(output), { ok: true, checks: [{ id: 'sandbox', status: 'pass' }] });
});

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
  rmSync(app.path('/data/bridge/not-from-backup'));
  const restored = await App.start({ volumes: app.volumes });
  assert((await restored.get('/v1/restore')).restored_at);
  assert.equal((await restored.waitForAccount()).status, 'signed_in');
  assert.match(await restored.shell(chat, 'echo more >>notes.txt; xargs <notes.txt'), /kept more/);
});
