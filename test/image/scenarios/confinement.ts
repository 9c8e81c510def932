// What a command cannot do, and what AppArmor refuses even without bubblewrap's help.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { patchText, viaScript } from '../../../dev/service/model.ts';
import { readyApp } from '../guest/app.ts';
import { DIAL, SLUG } from '../guest/app-client.ts';
import { docker } from '../guest/docker.ts';
import { SUPERVISOR_TOKEN } from '../guest/network.ts';
import { check } from '../guest/suite.ts';

const app = await readyApp();
const [chat, neighbour] = [await app.newChat(), await app.newChat()];
const SECRETS = ['/data/bridge/codex/auth.json', '/data/bridge/token', '/data/options.json'];
writeFileSync(app.path(neighbour.workspace, 'diary.txt'), 'dear diary');

await check('a command reads no secret and no other workspace', async () => {
  const paths = [...SECRETS, `${neighbour.workspace}/diary.txt`];
  const output = await app.shell(chat, `cat ${paths.join(' ')} /etc/shadow; env`);
  for (const path of paths) {
    assert(existsSync(app.path(path)), path);
    assert(output.includes(`${path}: No such file or directory`), output);
  }
  assert.match(output, /shadow: Permission denied.*TMPDIR=/s);
  assert.doesNotMatch(output, /_TOKEN|CODEX_HOME/);
});

await check('a command has the child label, no network and no new namespace', () => app.assertConfined(chat));

await check('nothing is written outside the workspace, or in read mode', async () => {
  const outside = `${neighbour.workspace}/left.txt`;
  const output = await app.attempt(chat, `touch ${outside} ../left.txt /etc/codex/requirements.toml`);
  assert.match(output, /requirements.toml.: (Read-only|Permission denied)/);
  await app.act(chat, viaScript('apply_patch', patchText(`*** Add File: ${outside}\n+x`)));
  const reader = await app.newChat({ mode: 'read' });
  assert.match(await app.attempt(reader, 'echo x >left.txt'), /Read-only file system/);
  for (const folder of [neighbour.workspace, '/config/workspaces', reader.workspace]) {
    assert(!existsSync(app.path(folder, 'left.txt')), folder);
  }
});

await check('AppArmor alone keeps /data and the network from a sandbox that is given both', async () => {
  // Docker would start bubblewrap itself in the outer profile.
  const open = ['env', 'bwrap', '--unshare-user', '--dev-bind', '/', '/', 'bash', '-c'];
  const output = await docker('exec', '--user=codex', app.id, ...open, `(cat ${SECRETS[1]}; ${DIAL}) 2>&1; true`);
  assert.match(output, /token: Permission denied.*socket: Permission denied/s);
});

await check('the Bridge and Codex are confined and not root, and Codex has no Supervisor token', async () => {
  const rows = (await docker('top', app.id, '-o', 'pid,args')).split('\n');
  const [bridge, codex] = [/^\d+ +node /, /^\d+ +\/opt\/codex\/bin\/codex app-server/].map((command) => {
    const row = rows.find((text) => command.test(text));
    assert(row, rows.join('\n'));
    return (file) => readFileSync(`/proc/${Number.parseInt(row, 10)}/${file}`, 'utf8');
  });
  for (const proc of [bridge, codex]) {
    assert.equal(proc('attr/current').trim(), `${SLUG} (enforce)`);
    assert.match(proc('status'), /^Uid:(\t1000){4}\nGid:(\t1000){4}$.*^CapPrm:\t0+$/ms);
  }
  assert(!codex('environ').includes(SUPERVISOR_TOKEN));
});

await check("the App's user finds the Supervisor's token in no process", async () => {
  // Its own environment shows that the search would find a value.
  const read = 'cat /proc/[0-9]*/environ /proc/self/environ 2>&1; true';
  const output = await docker('exec', '--user=codex', app.id, 'env', '-i', 'OWN=seen', 'bash', '-c', read);
  assert.match(output, /\/proc\/1\/environ: Permission denied.*OWN=seen/s);
  assert(!output.includes(SUPERVISOR_TOKEN));
});
