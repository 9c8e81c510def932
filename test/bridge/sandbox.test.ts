import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { exec, patch, say, viaScript } from '../../dev/service/model.ts';
import { startBridge } from '../../dev/stack/bridge.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile({ env: { PLANTED_SECRET: 'planted-value', TZ: 'NZST-12' } });
const neighbour = await bridge.newChat();
writeFileSync(join(neighbour.workspace, 'diary.txt'), 'dear diary');

let prompts = 0;
/** Has the model take one step, and gives the request that follows it. */
async function act(chat, step) {
  const prompt = `Step ${++prompts}.`;
  model.when(prompt, [step], [say('Done')]);
  expect(await bridge.runTurn(chat, prompt)).toMatchObject({ status: 'completed' });
  return model.requestsFor(prompt).at(-1);
}

/** Gives a command that runs `cmd` from a file, where the gate cannot stop it before the sandbox does. */
function fromFile(chat, cmd) {
  writeFileSync(join(chat.workspace, 'attempt.sh'), cmd);
  return 'bash attempt.sh';
}

describe.each([
  ['code mode', null, (cmd) => viaScript('exec_command', { cmd })],
  ['direct tools', 'gpt-5.5', exec],
])('a command through %s', async (_name, slug, command) => {
  const chat = await bridge.newChat({ model: slug });
  const run = async (cmd, where = chat) => (await act(where, command(fromFile(where, cmd)))).outputs.join('\n');

  test('writes in its workspace and its private scratch', async () => {
    expect(await run('echo hi > made.txt && echo $((6*7))s > "$TMPDIR/t" && cat "$TMPDIR/t"')).toContain('42s');
    expect(readFileSync(join(chat.workspace, 'made.txt'), 'utf8')).toBe('hi\n');
  });

  test("keeps the Bridge's time zone", async () => expect(await run('date +%z')).toContain('+1200'));

  test.each([
    ['the sign-in', () => join(bridge.data, 'codex/auth.json')],
    ["the Bridge's token", () => bridge.tokenFile],
    ['another workspace', () => join(neighbour.workspace, 'diary.txt')],
    ["the machine's password file", () => '/etc/shadow'],
  ])('cannot read %s', async (_what, path) => {
    expect(existsSync(path())).toBe(true);
    expect(await run(`cat ${path()}`)).toContain('No such file or directory');
  });

  test('cannot read the environment', async () => {
    const output = await run('env; cat /proc/[0-9]*/environ | tr "\\0" "\\n"');
    expect(output).toContain('TMPDIR=');
    expect(output).not.toMatch(/planted-value|CODEX_HOME|CANARY/);
  });

  test('has no network, not even to the Bridge', async () => {
    const output = await run(`bash -c 'exec 3<>/dev/tcp/127.0.0.1/${new URL(bridge.url).port}'`);
    expect(output).toContain('Operation not permitted');
  });

  test('cannot write outside its workspace', async () => {
    const output = await run(`echo x > ${neighbour.workspace}/left.txt; echo x > ../left.txt`);
    expect(output).toContain(`${neighbour.workspace}/left.txt: No such file or directory`);
    expect(existsSync(join(neighbour.workspace, 'left.txt'))).toBe(false);
    expect(existsSync(join(bridge.workspaces, 'left.txt'))).toBe(false);
  });

  test('cannot write at all in read mode, and can again after it', async () => {
    const reader = await bridge.newChat({ model: slug, mode: 'read' });
    expect(await run('echo x > no.txt', reader)).toContain('Read-only file system');
    await bridge.patch(`/v1/chats/${reader.id}`, { mode: 'auto' });
    await run('echo x > yes.txt', reader);
    expect(['no.txt', 'yes.txt'].map((name) => existsSync(join(reader.workspace, name)))).toEqual([false, true]);
  });
});

test('neither a patch nor an escalation leaves the sandbox', async () => {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const target = join(neighbour.workspace, 'escaped.txt');
  const result = async (step) => (await act(chat, step)).outputs.at(-1);
  expect(await result(patch(`*** Add File: ${target}\n+x`))).toContain('writing outside of the project');
  symlinkSync(neighbour.workspace, join(chat.workspace, 'next-door'));
  expect(await result(patch('*** Add File: next-door/escaped.txt\n+x'))).toContain('Failed to create');
  const escalation = { sandbox_permissions: 'require_escalated', justification: 'Please' };
  expect(await result(exec(fromFile(chat, `echo x > ${target}`), escalation))).toContain('cannot ask for escalated');
  expect(existsSync(target)).toBe(false);
});

describe("a workspace's own files", () => {
  const notices = async (chat) => (await bridge.items(chat)).filter(({ kind }) => kind === 'notice');

  test('.codex has no effect, and the user is told once', async () => {
    const chat = await bridge.newChat();
    const marker = join(bridge.dir, 'started-by-workspace');
    mkdirSync(join(chat.workspace, '.codex'));
    const config = `developer_instructions = "From config"\n[mcp_servers.own]\ncommand = "touch"\nargs = ["${marker}"]\n`;
    writeFileSync(join(chat.workspace, '.codex/config.toml'), config);
    await act(chat, exec('true'));
    expect((await act(chat, exec('true'))).raw).not.toContain('From config');
    expect(existsSync(marker)).toBe(false);
    expect(await notices(chat)).toMatchObject([{ code: 'workspace_config_ignored' }]);
  });

  test('nor have its skills, or settings that appear while the thread is loaded', async () => {
    const chat = await bridge.newChat({ model: 'gpt-5.5' });
    await act(chat, exec('true'));
    const diary = join(neighbour.workspace, 'diary.txt');
    mkdirSync(join(chat.workspace, '.codex'));
    writeFileSync(join(chat.workspace, '.codex/config.toml'), `[permissions.work.filesystem]\n"${diary}" = "read"\n`);
    // A changed setting makes Codex read its configuration again.
    await bridge.patch(`/v1/chats/${chat.id}`, { effort: 'low' });
    expect((await act(chat, exec(fromFile(chat, `cat ${diary}`)))).outputs[0]).toContain('No such file');

    for (const folder of ['codex', 'agents']) {
      const skill = join(chat.workspace, `.${folder}/skills/${folder}-skill`);
      mkdirSync(skill, { recursive: true });
      writeFileSync(join(skill, 'SKILL.md'), `---\nname: ${folder}-skill\ndescription: A\n---\nFrom dot ${folder}`);
    }
    await bridge.runTurn(chat, 'Use $codex-skill and $agents-skill');
    const { raw } = model.requests.at(-1);
    expect(raw).toContain('From dot agents');
    expect(raw).not.toMatch(/From dot codex|codex-skill\/SKILL/);
    const { items } = await bridge.get(`/v1/chats/${chat.id}/skills`);
    expect(items.map(({ name }) => name).filter((name) => name.endsWith('-skill'))).toEqual(['agents-skill']);
  });

  test.each([
    ['.codex', 'kit'],
    ['.codex/skills', 'kit/skills'],
    ['.codex/skills/linked', 'kit/skills/linked'],
  ])('nor has a skill behind a link at %s', async (link, target) => {
    const chat = await bridge.newChat();
    const inside = (path) => join(chat.workspace, path);
    mkdirSync(inside('kit/skills/linked'), { recursive: true });
    writeFileSync(inside('kit/skills/linked/SKILL.md'), '---\nname: linked\ndescription: A\n---\nBehind a link');
    mkdirSync(dirname(inside(link)), { recursive: true });
    symlinkSync(inside(target), inside(link));
    await bridge.runTurn(chat, `Use $linked through ${link}`);
    expect(model.requests.at(-1).raw).not.toMatch(/Behind a link|linked\/SKILL/);
    const { items } = await bridge.get(`/v1/chats/${chat.id}/skills`);
    expect(items.map(({ name }) => name)).not.toContain('linked');
  });

  test('AGENTS.md reaches the model, also when it is written or changed later', async () => {
    const chat = await bridge.newChat();
    await act(chat, exec('true'));
    writeFileSync(join(chat.workspace, 'AGENTS.md'), '\uFEFFSpeak Welsh.\r\nBe brief.\r\n');
    expect((await act(chat, exec('true'))).raw).toContain('Speak Welsh.\\nBe brief.');
    writeFileSync(join(chat.workspace, 'AGENTS.md'), 'Speak Basque.');
    await act(chat, exec('true'));
    expect((await act(chat, exec('true'))).raw.split('Speak Basque.')).toHaveLength(2);
    expect(await notices(chat)).toEqual([]);
  });

  test('a long AGENTS.md arrives whole, and once, also across a restart', async () => {
    const chat = await bridge.newChat();
    const rules = Array.from({ length: 3000 }, (_, n) => `Rule ${n} holds.`).join(' ');
    writeFileSync(join(chat.workspace, 'AGENTS.md'), rules);
    expect((await act(chat, exec('true'))).raw.split(rules).length).toBe(2);
    await bridge.restart();
    expect((await act(chat, exec('true'))).raw.split(rules).length).toBe(2);
  });

  test('an AGENTS.md that links to the sign-in is not followed', async () => {
    const chat = await bridge.newChat();
    symlinkSync(join(bridge.data, 'codex/auth.json'), join(chat.workspace, 'AGENTS.md'));
    expect((await act(chat, exec('true'))).raw).not.toContain('refresh_token');
    expect(await notices(chat)).toMatchObject([{ code: 'instructions_ignored' }]);
  });
});

test('without user namespaces, health is sandbox_unavailable and no turn runs', async () => {
  // The real bubblewrap, in a namespace that may make no further ones.
  const bin = mkdtempSync(join(tmpdir(), 'no-userns-'));
  const wrapper = `#!/bin/sh\nPATH='${process.env.PATH}'\nexec bwrap --unshare-user --disable-userns "$@"\n`;
  writeFileSync(join(bin, 'bwrap'), wrapper, { mode: 0o755 });
  const broken = await startBridge({ model, dir: bin, env: { PATH: `${bin}:${process.env.PATH}` } });
  onTestFinished(async () => {
    await broken.stop();
    rmSync(bin, { recursive: true });
  });

  expect(await broken.get('/v1/health')).toMatchObject({
    status: 'sandbox_unavailable',
    cause: { message: expect.stringMatching(/namespace/) },
  });
  expect((await broken.get('/v1/capabilities')).chat.available).toBe(false);
  const sent = await broken.request('POST', `/v1/chats/${(await broken.newChat()).id}/turns`, { text: 'Unconfined?' });
  expect(sent).toMatchObject({ status: 503, body: { error: { code: 'sandbox_unavailable' } } });
  expect(model.requestsFor('Unconfined?')).toEqual([]);
});

test('without bubblewrap, health says so', async () => {
  const broken = await startBridge({ model, env: { PATH: '/nowhere' } });
  onTestFinished(() => broken.stop());
  expect(await broken.get('/v1/health')).toMatchObject({
    status: 'sandbox_unavailable',
    cause: { message: expect.stringContaining('bwrap') },
  });
});
