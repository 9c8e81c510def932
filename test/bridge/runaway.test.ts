// Every runaway here ends by itself, and meets a limit that was lowered for it.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { exec, hold, say, script, viaScript } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { findProcess, isRunning } from '../stack/processes.ts';

const MIB = 1024 * 1024;
const dir = mkdtempSync(join(tmpdir(), 'runaway-'));
const disk = join(dir, 'workspaces');
mkdirSync(disk);
afterAll(() => rmSync(dir, { recursive: true, force: true }));
const { model, bridge } = await bridgeForFile({
  dir,
  args: ['--command-memory-mib', '300'],
  under: ['unshare', '-Urm', 'sh', '-c', 'mount -t tmpfs -o size=200m none "$0" && exec "$@"', disk],
});
await bridge.patch('/v1/settings', { min_free_disk_mib: 150 });

const inside = (path) => join(`/proc/${bridge.pid}/root`, path);
const freeMib = () => (statfsSync(inside(disk)).bavail * statfsSync(inside(disk)).bsize) / MIB;
const toItsEnd = (cmd) => ({ cmd, yield_time_ms: 30_000 });
const command = (cmd) => viaScript('exec_command', toItsEnd(cmd));
const hog = (mib) => `python3 -c 'import time; kept = b"x" * (${mib} << 20); time.sleep(25)'`;
const scriptHost = () => findProcess(bridge.pid, 'codex-code-mode-host', '--listen');
const noticesIn = async (chat) => (await bridge.items(chat)).filter(({ kind }) => kind === 'notice');

async function begin(chat, ...steps) {
  const prompt = `Task ${crypto.randomUUID()}`;
  model.when(prompt, ...steps.map((step) => [step]), [say('Done')]);
  const turn = await bridge.send(chat, prompt);
  return async () => {
    const { status, error } = await bridge.waitForTurn(turn);
    const { raw, outputs } = model.requestsFor(prompt).at(-1);
    return { status, error, heard: raw, output: outputs.join() };
  };
}
const run = async (chat, ...steps) => (await begin(chat, ...steps))();

/** The turn goes on, and both the person and the model learn which limit it was. */
async function expectStopped(chat, step, code, words) {
  const { status, heard } = await run(chat, step);
  expect(status).toBe('completed');
  const notices = await noticesIn(chat);
  expect(notices).toMatchObject([{ code, level: 'error', text: expect.stringContaining(words) }]);
  expect(heard).toContain(`${notices[0].text} (${code})`);
}

/** Another chat, whose command sleeps until the returned check ends it. */
async function bystander() {
  const chat = await bridge.newChat();
  const gap = hold();
  const finish = await begin(chat, command('sleep 119; echo "woke$((1 + 1))"'), [...gap, ...say('Done')]);
  const pid = await until('its command', () => findProcess(bridge.pid, 'sleep', '119'));
  return async () => {
    expect(isRunning(pid)).toBe(true);
    process.kill(pid);
    gap.release();
    expect(await finish()).toMatchObject({ status: 'completed' });
    expect(await noticesIn(chat)).toEqual([]);
  };
}

test('ordinary work is left alone, and is first to go when memory runs out', async () => {
  const chat = await bridge.newChat();
  const work = `git init -q && git status -sb
    python3 -c 'from concurrent.futures import ThreadPoolExecutor as Pool; print("sum", sum(Pool(64).map(abs, range(9))))'
    ulimit -H -c -u | tr -s ' '; echo score $(cat /proc/self/oom_score_adj); sleep 1`;
  const { output } = await run(chat, command(work));
  expect(output).toMatch(/No commits yet.*sum 36.*-c\) 0.*-u\) 364.*score 1000/);
  expect(await noticesIn(chat)).toEqual([]);
  expect((await bridge.items(chat)).find(({ kind }) => kind === 'command').text).toMatch(/^git init/);

  const host = (file) => readFileSync(`/proc/${scriptHost()}/${file}`, 'utf8');
  expect(host('oom_score_adj')).toBe('1000\n');
  expect(host('limits')).toMatch(/core file size\s+0\s+0/);
});

test('memory is counted over the whole tree, and only the offending chat suffers', async () => {
  const expectUnharmed = await bystander();
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const tree = `for n in 1 2 3; do (setsid ${hog(120)} &); done; sleep 24`;
  await expectStopped(chat, exec(tree, toItsEnd(tree)), 'command_memory', '300 MB');
  expect(findProcess(bridge.pid, 'python3', '-c')).toBeUndefined();
  await expectUnharmed();
  expect((await run(chat, exec('echo $((6 * 7))s', { yield_time_ms: 30_000 }))).output).toContain('42s');
});

test('files in memory are counted, though no process shows them', async () => {
  const fill = `python3 -c '
import os, time
for _ in range(50): os.write(os.memfd_create("part"), b"x" * (10 << 20))
time.sleep(25)'`;
  await expectStopped(await bridge.newChat(), command(fill), 'command_memory', '300 MB');
});

test('a command with too many processes is stopped', async () => {
  const many = 'for n in $(seq 330); do sleep 25 & done; wait';
  await expectStopped(await bridge.newChat(), command(many), 'command_tasks', 'more than 300 processes');
  expect(findProcess(bridge.pid, 'sleep', '25')).toBeUndefined();
});

test('a script that takes too much memory is stopped, and the next one runs', async () => {
  const chat = await bridge.newChat();
  const greedy = script(`const kept = new Uint8Array(${400 * MIB}).fill(1);
    await new Promise((done) => setTimeout(done, 25_000)); text(kept.length)`);
  await expectStopped(chat, greedy, 'script_memory', '300 MB');
  // Codex answers the first with the news that its runtime was replaced.
  expect((await run(chat, script('text(1)'), script('text(6 * 7 + "s")'))).output).toContain('42s');
});

test('a script does not outlive the last turn', async () => {
  const lingering = script('// @exec: {"yield_time_ms": 100}\nawait new Promise((done) => setTimeout(done, 200_000))');
  expect((await run(await bridge.newChat(), lingering)).output).toContain('Script running');
  await until('its process to end', () => !scriptHost());
});

test('one file stops short of the reserve, or at the quota', async ({ onTestFinished }) => {
  onTestFinished(() => bridge.patch('/v1/settings', { workspace_quota_mib: 2048 }));
  const chat = await bridge.newChat();
  const { output } = await run(chat, command('fallocate -l 100M big; echo "size $(stat -c %s big)."'));
  expect(output).toMatch(/File size limit exceeded.*size 0\./);

  await bridge.patch('/v1/settings', { workspace_quota_mib: 2 });
  await expectStopped(chat, command('head -c 30M /dev/zero >big'), 'command_file_size', '2 MB');
  expect(readFileSync(inside(join(chat.workspace, 'big')))).toHaveLength(2 * MIB);
});

test('many files end the turn inside the reserve, and the next turn can delete them', async () => {
  const expectUnharmed = await bystander();
  const chat = await bridge.newChat();
  const fill = 'for n in $(seq 190); do head -c 1M /dev/zero >"$TMPDIR/part$n"; sleep 0.05; done';
  expect(await run(chat, command(fill))).toMatchObject({ status: 'failed', error: { code: 'command_disk' } });
  expect(await noticesIn(chat)).toMatchObject([{ code: 'command_disk', text: expect.stringContaining('150 MB') }]);
  expect(freeMib()).toBeLessThan(150);
  expect(freeMib()).toBeGreaterThan(20);

  const clearing = await run(chat, command('sleep 1; rm "$TMPDIR"/part*'));
  expect(clearing).toMatchObject({ status: 'completed', heard: expect.stringContaining('(command_disk)') });
  expect(freeMib()).toBeGreaterThan(150);
  await expectUnharmed();
});
