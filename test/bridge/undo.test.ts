import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exec, hold, patch, say } from '../../dev/service/model.ts';
import { consentStack } from '../stack/consent.ts';

const { bridge, begin, play } = await consentStack();

async function chatWith(setUp: string) {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const sh = (script: string) =>
    execFileSync('bash', ['--norc', '-ec', script], { cwd: chat.workspace, encoding: 'utf8' });
  sh(setUp);
  return { chat, sh };
}
const undo = (turn, body?) => bridge.request('POST', `/v1/turns/${turn.id}/undo`, body);
const filesOf = async (turn) => (await bridge.get(`/v1/turns/${turn.id}/changes`)).files;

test('a turn that only looks takes no checkpoint', async () => {
  const { chat } = await chatWith('echo only-looked-at > a.txt');
  const copies = () => readdirSync(join(bridge.data, 'checkpoints'));
  const before = copies();
  await play(chat, [exec('cat a.txt')]);
  expect(copies()).toEqual(before);
  expect((await bridge.get(`/v1/chats/${chat.id}/changes`)).items).toEqual([]);
});

test('what commands and patches wrote is shown and undone, later edits are kept, and Codex hears of it', async () => {
  const { chat, sh } = await chatWith('echo one > a.txt; echo gone > b.txt');
  const { turn, finish } = await begin(
    chat,
    [exec('echo two > a.txt; rm b.txt')],
    [patch('*** Add File: c.txt\n+new')],
  );
  await finish();
  expect((await filesOf(turn)).map(({ path, change }) => `${change} ${path}`)).toEqual([
    'update a.txt',
    'delete b.txt',
    'add c.txt',
  ]);
  expect((await bridge.get(`/v1/turns/${turn.id}/diff?path=a.txt`)).diff).toBe('@@ -1,1 +1,1 @@\n-one\n+two');

  sh('echo mine > c.txt');
  expect((await undo(turn)).body.error.code).toBe('edited_since');
  expect(sh('cat *')).toBe('two\nmine\n');
  expect((await undo(turn, { keep_later_edits: true })).status).toBe(200);
  expect(sh('cat *')).toBe('one\ngone\nmine\n');
  expect((await bridge.items(chat)).at(-1)).toMatchObject({ kind: 'changes', files: 3, undone: 2 });
  expect((await bridge.get(`/v1/audit?chat_id=${chat.id}&action=turn.undo`)).items).toHaveLength(1);

  await play(chat);
  expect((await play(chat)).raw.match(/The user undid/g)).toHaveLength(1);
});

test('an undo is shown first, does only what was shown, and can be redone', async () => {
  const { chat, sh } = await chatWith('echo one > a.txt; echo gone > b.txt');
  const { turn, finish } = await begin(chat, [
    exec('echo two > a.txt; rm b.txt; echo new > c.txt; head -c 9000000 /dev/zero > d.bin'),
  ]);
  await finish();
  const preview = (direction: string) => bridge.get(`/v1/turns/${turn.id}/${direction}`);
  const redo = (body?) => bridge.request('POST', `/v1/turns/${turn.id}/redo`, body);
  const told = ({ files }) =>
    files.map((file) => `${file.outcome} ${file.change} ${file.path}${file.for_good ? '!' : ''}`);
  expect((await redo()).body.error.code).toBe('not_undone');

  const shown = await preview('undo');
  expect(told(shown)).toEqual(['moves update a.txt', 'moves add b.txt', 'moves delete c.txt', 'moves delete d.bin!']);
  expect((await bridge.get(`/v1/turns/${turn.id}/diff?path=a.txt&direction=undo`)).diff).toContain('-two\n+one');
  sh('echo mine > c.txt');
  expect((await undo(turn, { hash: shown.hash, keep_later_edits: true })).body.error.code).toBe('approval_mismatch');
  expect(sh('cat *.txt')).toBe('two\nmine\n');
  await undo(turn, { hash: (await preview('undo')).hash, keep_later_edits: true });

  sh('echo later > b.txt');
  expect(told(await preview('redo'))).toEqual(['moves update a.txt', 'edited delete b.txt', 'not_kept add d.bin']);
  expect((await redo()).body.error.code).toBe('edited_since');
  expect((await redo({ keep_later_edits: true })).status).toBe(200);
  expect(sh('cat *')).toBe('two\nlater\nmine\n');
  expect((await bridge.items(chat)).at(-1)).toMatchObject({ kind: 'changes', files: 4, undone: 2 });
  expect((await bridge.get(`/v1/audit?chat_id=${chat.id}&action=turn.redo`)).items).toHaveLength(1);
  expect((await play(chat)).raw).toMatch(/The user undid.*The user brought back/s);
});

test('undo waits for the workspace, and works after a crash in mid-turn', async () => {
  const { chat, sh } = await chatWith('echo 1 > a.txt');
  const first = await begin(chat, [exec('echo 2 > a.txt')]);
  await first.finish();
  const gap = hold();
  const second = await begin(chat, [exec('echo 3 > a.txt')], [gap, say('Never')]);
  await gap.reached;
  expect((await undo(first.turn)).body.error.code).toBe('workspace_busy');

  await bridge.kill();
  await bridge.restart();
  expect((await undo(second.turn)).status).toBe(200);
  expect((await undo(first.turn)).status).toBe(200);
  expect(sh('cat a.txt')).toBe('1\n');
  expect((await undo(first.turn)).body.error.code).toBe('nothing_to_undo');
});

test("a repository shows its uncommitted changes, and none of its configuration's programs runs", async () => {
  const { chat, sh } = await chatWith('echo one > a.txt');
  const uncommitted = () => bridge.get(`/v1/chats/${chat.id}/uncommitted`);
  expect((await uncommitted()).repository).toBe(false);
  sh(`git init -q; git add .; git -c user.name=T -c user.email=t@example.test commit -qm first
    echo two > a.txt; touch 'new file'; echo '* filter=x diff=x' > .git/info/attributes
    for key in filter.x.clean diff.x.textconv diff.external core.fsmonitor; do git config $key 'touch ran; echo RAN'; done`);
  const { diff, untracked } = await uncommitted();
  expect(diff).toContain('-one\n+two\n');
  expect(untracked).toEqual(['new file']);
  expect(sh('ls')).toBe('a.txt\nnew file\n');
});
