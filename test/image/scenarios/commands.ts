// Ordinary work, and work that runs away, under the enforcing profile.
import assert from 'node:assert/strict';
import { readFileSync, statfsSync, statSync } from 'node:fs';
import { totalmem } from 'node:os';
import { exec, patch, patchText, say, script, viaScript } from '../../../dev/service/model.ts';
import { descendants } from '../../stack/processes.ts';
import { readyApp } from '../guest/app.ts';
import { model } from '../guest/app-client.ts';
import { docker } from '../guest/docker.ts';
import { check } from '../guest/suite.ts';
import { slowlyUntil } from '../guest/system.ts';

const app = await readyApp();
const chat = await app.newChat();
const read = ({ workspace }, name) => readFileSync(app.path(workspace, name), 'utf8');

await check('code mode runs a command and a patch', async () => {
  assert.match(await app.shell(chat, 'echo hi >made.txt; echo $((6*7))s >"$TMPDIR/t"; cat "$TMPDIR/t"'), /42s/);
  await app.act(chat, viaScript('apply_patch', patchText('*** Update File: made.txt\n@@\n-hi\n+hello')));
  assert.equal(read(chat, 'made.txt'), 'hello\n');
  assert.match(chat.workspace, /^\/config\/workspaces\//);
  assert.equal(statSync(app.path(chat.workspace, 'made.txt')).uid, 1000);
});

await check('direct tools run a command and a patch', async () => {
  const direct = await app.newChat({ model: 'gpt-5.5' });
  await app.act(direct, patch('*** Add File: new.txt\n+patched'));
  assert.match(
    await app.act(direct, exec('rev() { tr a-z A-Z; }; rev <new.txt', { yield_time_ms: 30_000 })),
    /PATCHED/,
  );
});

await check('git, ripgrep, jq, Node and a script of its own work', async () => {
  const output = await app.shell(
    chat,
    `git init -q && echo needle >a && git add a && git -c user.name=A -c user.email=a@example.com commit -qm First
    git log --format=log:%s; rg -H needle; jq -n '"jq:\\(1+1)"'; node -p '"node:" + (1+2)' | cat
    printf '#!/bin/sh\\necho own:$((2+2))' >own.sh; chmod +x own.sh; ./own.sh`,
  );
  for (const line of ['log:First', 'a:needle', 'jq:2', 'node:3', 'own:4']) assert(output.includes(line), output);
});

await check('Python reads YAML, draws a chart, and writes and reads a PDF', async () => {
  const output = await app.shell(
    chat,
    `python3 - <<'END'
import sys, yaml, pypdf, matplotlib.pyplot as plot
from reportlab.pdfgen.canvas import Canvas
plot.plot(yaml.safe_load("[19, 21, 20]")); plot.title("Hall"); plot.savefig("chart.png")
page = Canvas("report.pdf"); page.drawImage("chart.png", 0, 0); page.drawString(50, 700, "Heating"); page.save()
print(sys.version_info[:2], pypdf.PdfReader("report.pdf").pages[0].extract_text())
END`,
  );
  assert.match(output, /\(3, 14\) Heating/);
  assert.doesNotMatch(output, /warning|error/i);
  assert.match(read(chat, 'chart.png'), /^.PNG/);
});

await check('Node runs worker threads', async () => {
  const workers = `for (const n of [1, 2, 3]) new worker_threads.Worker('console.log("w" + 6 * 7)', { eval: true })`;
  assert.equal((await app.shell(chat, `node -e ${JSON.stringify(workers)}`)).match(/w42/g)?.length, 3);
});

// Each runaway ends by itself. The App sizes its limits from the guest's memory.
const memoryMib = totalmem() / 4 / 2 ** 20;
const tasks = Math.floor(memoryMib);

async function assertStopped(code: string, act: (chat) => Promise<unknown>) {
  const offender = await app.newChat();
  const output = await act(offender);
  const notices = (await app.items(offender)).filter(({ kind }) => kind === 'notice');
  assert.partialDeepStrictEqual(notices, [{ code }], `${JSON.stringify(notices)} ${output}`);
  assert(model.requests.at(-1).raw.includes(`${notices[0].text} (${code})`));
  return notices[0];
}

await check('a command has kernel limits, and it and the scripts are first to go', async () => {
  const finished = app.shell(chat, 'ulimit -H -c -u; sleep 301');
  const init = Number(await docker('inspect', '-f', '{{.State.Pid}}', app.id));
  const find = (word) => descendants(init).find(({ argv }) => argv.includes(word))?.pid;
  await slowlyUntil('the command', async () => find('301'));
  const sleeper = find('301');
  const scores = [sleeper, find('--listen'), init].map((pid) => Number(readFileSync(`/proc/${pid}/oom_score_adj`)));
  process.kill(sleeper);
  assert.deepEqual(scores, [1000, 1000, 200]);
  assert.match(await finished, new RegExp(`-c\\) 0\\n.*-u\\) ${tasks + 64}\\n`));
});

await check('a tree of processes that takes too much memory is stopped', async () => {
  const hog = `python3 -c 'import time; kept = b"x" * (${Math.round(memoryMib * 0.6)} << 20); time.sleep(120)'`;
  const { text } = await assertStopped('command_memory', (offender) => app.shell(offender, `${hog} & ${hog}`));
  assert(text.includes(`${Math.round(memoryMib)} MB`), text);
});

await check('a command with too many threads is stopped', async () => {
  const many = `python3 - <<'END'
import _thread, time
_thread.stack_size(1 << 16)
for _ in range(${tasks + 10}): _thread.start_new_thread(time.sleep, (120,))
time.sleep(120)
END`;
  await assertStopped('command_tasks', (offender) => app.shell(offender, many));
});

await check('a script that takes too much memory is stopped', async () => {
  const greedy = script(`const kept = new Uint8Array(${Math.round(memoryMib * 1.2)} * 2 ** 20).fill(1);
    await new Promise((done) => setTimeout(done, 120_000)); text(kept.length)`);
  await assertStopped('script_memory', (offender) => app.act(offender, greedy));
});

await check('a file stops at the quota, and many files at the reserve', async () => {
  const before = await app.get('/v1/settings');
  const { bavail, bsize } = statfsSync(app.path('/config'));
  await app.patch('/v1/settings', {
    workspace_quota_mib: 8,
    min_free_disk_mib: Math.floor((bavail * bsize) / 2 ** 20) - 30,
  });
  try {
    await assertStopped('command_file_size', (offender) => app.shell(offender, 'head -c 20M /dev/zero >"$TMPDIR/big"'));
    const cmd = 'for n in $(seq 40); do head -c 2M /dev/zero >"$TMPDIR/$n"; done; sleep 25';
    model.when('Fill', [viaScript('exec_command', { cmd, yield_time_ms: 30_000 })], [say('Done')]);
    const { id } = await app.send(await app.newChat(), 'Fill');
    await slowlyUntil('the turn', async () => (await app.get(`/v1/turns/${id}`)).ended_at);
    assert.partialDeepStrictEqual(await app.get(`/v1/turns/${id}`), { error: { code: 'command_disk' } });
  } finally {
    await app.patch('/v1/settings', before);
  }
});
