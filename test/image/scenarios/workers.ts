// The real mcp-server-time in its worker, and what AppArmor refuses a worker even without bubblewrap's help.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { call } from '../../../dev/service/model.ts';
import { descendants, isRunning } from '../../stack/processes.ts';
import { App } from '../guest/app.ts';
import { SLUG } from '../guest/app-client.ts';
import { docker } from '../guest/docker.ts';
import { check } from '../guest/suite.ts';
import { slowlyUntil } from '../guest/system.ts';

const options = { enable_mcp: true, enable_stdio_mcp: true };
const app = await App.start({ options });
await app.becomeReady();
const container = Number(await docker('inspect', '-f', '{{.State.Pid}}', app.id));
const workerProcesses = () =>
  descendants(container).filter(({ pid, argv }) => argv.includes('/package') && isRunning(pid));
let path = '';

async function addTime(to: App) {
  const { revision } = (await to.get('/v1/mcp/packages')).items.findLast(({ name }) => name === 'mcp-server-time');
  return to.request('POST', '/v1/mcp/package-servers', { name: 'Time', revision });
}

await check("root's proof passes, and switching the feature on leaves no worker running", async () => {
  assert.deepEqual(await app.get('/v1/workers'), {
    kinds: [{ name: 'stdio', problem: null, running: 0 }],
    label_checked: true,
    blocked: null,
  });
  assert(!descendants(container).some(({ argv }) => argv[0]?.endsWith('bwrap-stdio')));
});

await check('Codex converts a time with mcp-server-time', async () => {
  const { body } = await addTime(app);
  const tool = body.tools?.find(({ name }) => name === 'convert_time');
  assert(tool, JSON.stringify(body));
  path = `/v1/mcp/servers/${body.id}`;
  await app.patch(path, { tools: [{ name: tool.name, hash: tool.hash, use: 'allow' }] });
  await app.patch(path, { paused: false });
  const input = { source_timezone: 'UTC', time: '12:00', target_timezone: 'Asia/Tokyo' };
  const chat = await app.newChat({ model: 'gpt-5.5' });
  assert.match(await app.act(chat, call('mcp_time__convert_time', input, 'mcp__tools')), /T21:00:00\+09:00/);
});

await check('the worker has its label, filter, limits and namespaces, and nothing of the App', () => {
  const pid = workerProcesses().find(({ argv }) => argv[0]?.includes('python'))?.pid;
  assert(pid, 'No worker is running');
  const proc = (file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  assert.equal(proc('attr/current').trim(), `${SLUG}//stdio (enforce)`);
  assert.match(proc('status'), /^Uid:(\t1000){4}$.*^CapPrm:\t0+$.*^NoNewPrivs:\t1\nSeccomp:\t2$/ms);
  assert.match(proc('limits'), /^Max processes +32 +32 .*^Max open files +64 +64 /ms);
  assert.equal(proc('oom_score_adj').trim(), '1000');
  assert.deepEqual(
    proc('environ')
      .match(/\w+(?==)/g)
      ?.sort(),
    ['HOME', 'LANG', 'PATH', 'PWD', 'TMPDIR'],
  );
  for (const name of ['user', 'mnt', 'pid', 'net', 'ipc', 'uts']) {
    assert.notEqual(readlinkSync(`/proc/${pid}/ns/${name}`), readlinkSync(`/proc/${container}/ns/${name}`));
  }
  const seen = ['package', 'data', 'config', 'opt', 'proc', 'run'].filter((name) =>
    existsSync(`/proc/${pid}/root/${name}`),
  );
  assert.deepEqual(seen, ['package']);
});

await check('a pause removes its processes', async () => {
  await app.patch(path, { paused: true });
  await slowlyUntil('the end', async () => (await app.get('/v1/workers')).kinds[0].running === 0);
  assert.deepEqual(workerProcesses(), []);
  assert.equal((await app.get('/v1/workers')).blocked, null);
});

await check('AppArmor alone keeps files, the network and other programs from a worker that is given all', async () => {
  const attempts = `
    sub attempt { print "$_[0]: ", $_[1] ? 'done' : $!, "\\n" }
    attempt $_, open my $file, '<', $_ for qw(/usr/bin/perl /data/bridge/token /config/workspaces /etc/passwd);
    attempt 'socket', socket my $socket, 2, 1, 0;
    attempt 'shell', exec '/usr/bin/bash', '-c', 'true';`;
  // Docker would start the launcher itself in the outer profile.
  const open = ['env', '/usr/libexec/codex-bridge/bwrap-stdio', '--unshare-user', '--dev-bind', '/', '/'];
  const output = await docker('exec', '--user=codex', app.id, ...open, '/usr/bin/perl', '-e', attempts);
  const refused = ['/data/bridge/token', '/config/workspaces', '/etc/passwd', 'socket', 'shell'];
  const expected = ['/usr/bin/perl: done', ...refused.map((name) => `${name}: Permission denied`)];
  assert.deepEqual(output.split('\n'), expected);
});

await check('with AppArmor off the proof fails, and no package runs', async () => {
  const bare = await App.start({ apparmor: 'unconfined', options });
  assert.partialDeepStrictEqual((await bare.get('/v1/workers')).kinds[0], { problem: { code: 'worker_unproven' } });
  const { available, reason } = (await bare.get('/v1/capabilities')).stdio_mcp;
  assert.equal(available, false);
  assert.match(reason, /AppArmor profile is not enforced/);
  assert.match(JSON.stringify((await addTime(bare)).body), /worker_unproven/);
});
