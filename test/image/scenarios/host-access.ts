// The companion's real image, with the guest as its host.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { call, say } from '../../../dev/service/model.ts';
import { type Announced, hostConsent } from '../../stack/host-consent.ts';
import { readyApp } from '../guest/app.ts';
import { model } from '../guest/app-client.ts';
import { docker, loadImage } from '../guest/docker.ts';
import { announcements, SUPERVISOR_TOKEN } from '../guest/network.ts';
import { check, evidence } from '../guest/suite.ts';
import { run, slowlyUntil } from '../guest/system.ts';

assert.match(readFileSync('/proc/1/cmdline', 'utf8'), /\/job\/init\.sh/, 'This runs only in the guest');
writeFileSync('/etc/machine-id', `${randomBytes(16).toString('hex')}\n`);
writeFileSync('/srv/only-on-the-host', 'seen-from-the-guest\n');

await loadImage('host-access');
const app = await readyApp();
const consent = hostConsent(app);
const data = mkdtempSync('/srv/host-access-');
let companion = '';

/** With the options that the Supervisor derives from the manifest. Protection mode drops only the first. */
async function start(...unprotected: string[]) {
  if (companion) await docker('stop', '--time=60', companion);
  const before = announcements.length;
  companion = await docker(
    ...['run', '--detach', ...unprotected, '--cap-add=SYS_ADMIN', '--cap-add=SYS_PTRACE', '--oom-score-adj=200'],
    ...['--security-opt=apparmor=unconfined', '--security-opt=seccomp=unconfined', `--volume=${data}:/data`],
    ...[`--env=SUPERVISOR_TOKEN=${SUPERVISOR_TOKEN}`, '--network=host', '--add-host=supervisor:127.0.0.1'],
    'host-access',
  );
  evidence.read = async () => `${await app.log()}\n${await run('sh', '-c', `docker logs ${companion} 2>&1`)}`;
  await slowlyUntil('the announcement', async () => announcements.length > before);
  await consent.offer((announcements.at(-1) as { config: Announced }).config);
}

const chat = await app.newChat({ model: 'gpt-5.5' });

/** Starts a turn with one host command, and approves that. Gives a way to wait for what the model saw. */
async function begin(command: string) {
  const prompt = `Step ${model.requests.length}.`;
  model.when(prompt, [call('host_command', { command, seconds: 600 }, 'mcp__tools')], [say('Done')]);
  const turn = await app.send(chat, prompt);
  const status = async () => (await app.get(`/v1/turns/${turn.id}`)).status;
  await slowlyUntil('the question', async () => !/queued|running/.test(await status()));
  assert.partialDeepStrictEqual(await app.get(`/v1/turns/${turn.id}`), { status: 'waiting' });
  await app.post(`/v1/approvals/${(await app.get('/v1/approvals')).items[0].id}`, { decision: 'approve' });
  return async (): Promise<string> => {
    await slowlyUntil('the turn', async () => !/running|waiting/.test(await status()));
    return model.requestsFor(prompt).at(-1).outputs.at(-1);
  };
}

await check('with Protection mode on, it says so and cannot be allowed', async () => {
  await start();
  assert.partialDeepStrictEqual(await consent.pair(), { warning: null, problem: { code: 'host_protected' } });
  assert.match(await docker('logs', companion), /Protection mode is on/);
});

await check('with it off, the warning names the guest', async () => {
  await start('--pid=host');
  assert.partialDeepStrictEqual(await consent.acknowledge(), { problem: null, grant: { machine: hostname() } });
  await consent.select(chat);
});

await check(
  "Codex reads a file of the guest and lists its containers, as root and without the App's token",
  async () => {
    const output = await (await begin('cat srv/only-on-the-host; id -un; env; docker ps --format image:{{.Image}}'))();
    for (const line of ['Exit code: 0', 'seen-from-the-guest', 'root', 'image:app'])
      assert(output.includes(line), output);
    assert.doesNotMatch(output, /SUPERVISOR/);
  },
);

await check('the sandbox does not have that file', async () => {
  assert.match(await app.shell(await app.newChat(), 'cat /srv/only-on-the-host'), /No such file/);
});

await check('Revoke ends a long command and its children', async () => {
  const output = await begin('(trap "" TERM; exec sleep 7001) & sleep 7002 & touch /srv/begun; wait');
  await slowlyUntil('the command', async () => existsSync('/srv/begun'));
  assert.deepEqual(await consent.revoke(), { ended: 1, unconfirmed: [] });
  assert.doesNotMatch(await run('ps', '-eo', 'args'), /sleep 700/);
  assert.match(await output(), /It was stopped/);
});

await check('it stops cleanly', async () => {
  await docker('stop', '--time=60', companion);
  assert.equal(await docker('wait', companion), '0');
});
