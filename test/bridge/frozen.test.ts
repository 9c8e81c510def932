// An archive of the Bridge's own data folder, answers and API. Those with a home are in test/home/frozen.test.ts.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startModel } from '../../dev/service/model.ts';
import { Bridge } from '../../dev/stack/bridge.ts';
import { breakingChanges } from '../contract/breaking-changes.ts';
import { FROZEN, WHOLE } from '../contract/frozen-world.ts';
import { openApiText } from '../contract/openapi.ts';

const model = await startModel();
afterAll(() => model.stop());

describe.each(readdirSync(FROZEN).filter((name) => !name.endsWith(WHOLE)))('%s', (archive) => {
  const dir = mkdtempSync(join(tmpdir(), 'frozen-'));
  execFileSync('tar', ['--extract', '--no-same-owner', '--file', join(FROZEN, archive), '--directory', dir]);
  const bridge = new Bridge({ dir, model, guardian: 'off', args: ['--enable-mcp'] });
  const read = (name) =>
    JSON.parse(readFileSync(join(dir, name), 'utf8').replaceAll('<workspaces>', bridge.workspaces));
  const { chat, turn, answers } = read('record.json');

  beforeAll(() => bridge.restart());
  afterAll(async () => {
    await bridge.stop();
    rmSync(dir, { recursive: true });
  });

  test('has an API that this version does not break', async () => {
    expect(breakingChanges(read('openapi.json'), JSON.parse(await openApiText()))).toEqual([]);
  });

  test.each(Object.keys(answers))('gives the same answer to %s', async (path) => {
    expect(await bridge.get(path)).toMatchObject(answers[path]);
  });

  test('has an audit log that still verifies', async () => {
    const { checks } = await bridge.get('/v1/checkup');
    expect(checks.find(({ id }) => id === 'audit_log')).toMatchObject({ status: 'pass' });
  });

  test('can undo an old turn', async () => {
    await bridge.post(`/v1/turns/${turn}/undo`);
    const { workspace } = await bridge.get(`/v1/chats/${chat}`);
    expect(readFileSync(join(workspace, 'plan.txt'), 'utf8')).toBe('Roses\n');
  });

  test('takes a new message in an old chat', async () => {
    await bridge.signIn();
    expect(await bridge.runTurn({ id: chat }, 'And then?')).toMatchObject({ status: 'completed' });
    const [{ raw }] = model.requestsFor('And then?').slice(-1);
    expect(raw.match(/You are Codex, \w+ \w+/g)).toEqual(['You are Codex, a helper']);
  });
});
