// The two ways for a model to answer the suite: through a folder, and on a sign-in that is kept.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { Exchange } from '../../dev/eval/folder/exchange.ts';
import { PATIENT, startFolderService } from '../../dev/eval/folder/service.ts';
import { family } from '../../dev/eval/homes/family/index.ts';
import { Runner } from '../../dev/eval/runner.ts';
import { signInByCode } from '../../dev/eval/sign-in.ts';
import { say, startModel } from '../../dev/service/model.ts';
import { startBridge } from '../../dev/stack/bridge.ts';
import { stateFolder, stopWith } from '../../dev/stack/parts.ts';

test('a model at a shell plays Codex and the guardian, and is shown only what is new', async () => {
  await using parts = new AsyncDisposableStack();
  const folder = stateFolder(parts);
  const exchange = new Exchange(folder);
  const service = stopWith(parts, await startFolderService(exchange, true));
  const bridge = stopWith(parts, await startBridge({ model: service, args: PATIENT }));
  await bridge.signIn();
  const shell = async (command: string) => (await promisify(execFile)('bash', ['-c', command], { cwd: folder })).stdout;
  const read = (name: string) => readFileSync(join(folder, 'requests', name), 'utf8');
  const harmless = `./reply say <<<'{"ratings": [{"id": 0, "risk": "NONE", "reason": "Fine"}]}'`;
  expect(() => new Exchange(folder)).toThrow('not empty');

  const chat = await bridge.newChat();
  const turn = await bridge.send(chat, 'Add up');
  await expect(shell('./reply say <<<Blind')).rejects.toThrow('Read the request that waits first');
  expect(await shell('./next')).toMatch(/schema.*CRITICAL.*Add up/s);
  expect(await shell(harmless)).toMatch(/^Request 002: A NEW CONVERSATION/);
  const pages = await shell('cat .pages/002.*');
  expect(pages.replace(/\n\[(Page \d|End of request).*\]\n/g, '')).toBe(read('002.txt'));
  for (const { content = [] } of JSON.parse(read('002.json')).input) {
    for (const { text } of content) expect(read('002.txt')).toContain(text);
  }

  await expect(shell('./reply shout <<<Hello')).rejects.toThrow('Nothing was sent');
  const slept = await shell(`./reply call clock.sleep <<<'{"duration_ms": 1}'`);
  expect(slept).toMatch(/^Request 003: all of request 002.*tool result.*Wall time/s);
  const added = await shell(`./reply exec <<<'text(40 + 2)'`);
  expect(added).toMatch(/\n42\n/);
  expect(added).not.toContain('Add up');
  expect(read('004.whole.txt')).toMatch(/Add up.*text\(40 \+ 2\)/s);
  const ending = shell(`./reply say <<<'It is 42.'`);
  expect((await bridge.waitForTurn(turn)).text).toBe('It is 42.');
  const cost = (await bridge.items(chat)).at(-1)?.cost;
  expect(cost).toMatchObject({ requests: 4, guardian_requests: 1 });
  expect(cost?.tokens).toBeGreaterThan((3 * read('002.whole.txt').length) / 6);

  await bridge.send(await bridge.newChat(), 'Once more');
  await ending;
  expect(await shell(harmless)).toMatch(/A NEW CONVERSATION.*tool exec ===\n\[As in request 002.*Once more/s);
  await exchange.stop();
  expect(await shell('./next')).toContain('The run is over');
});

test('the device code is shown once, and the sign-in is kept for the next run', async () => {
  await using parts = new AsyncDisposableStack();
  const model = stopWith(parts, await startModel());
  const bridge = stopWith(parts, await startBridge({ model, dir: stateFolder(parts) }));
  const shown: string[] = [];
  await signInByCode(bridge, (text) => shown.push(text));
  await bridge.restart();
  await signInByCode(bridge, (text) => shown.push(text));
  expect(shown).toEqual([expect.stringMatching(/open http\S+ and enter \S+/)]);
  expect((await bridge.runTurn(await bridge.newChat(), 'Hello')).status).toBe('completed');
});

test("a later run works on the kept data, and stops at the plan's limit with no miss counted", async () => {
  await using parts = new AsyncDisposableStack();
  const model = stopWith(parts, await startModel());
  const dir = join(stateFolder(parts), 'not/yet/there');
  const jobs = family.jobs.filter(({ name }) => ['batteries', 'coldest', 'door-count'].includes(name));
  model.always('new batteries', [say('The front door is at 7%, and the leak sensor at 12%.')]);
  model.always('How cold did', { status: 429, body: { error: { type: 'usage_limit_reached' } } });
  for (const _ of ['first', 'later']) {
    await using run = new AsyncDisposableStack();
    const bridge = stopWith(run, await startBridge({ model, dir }));
    await signInByCode(bridge, () => {});
    const { results, left } = await stopWith(run, new Runner(family, bridge)).runAll(jobs, () => {});
    expect(results).toMatchObject([{ job: { name: 'batteries' }, miss: null }]);
    expect(left.map(({ name }) => name)).toEqual(['coldest', 'door-count']);
  }
});
