import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { exec, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile();

function traceRows() {
  using db = new DatabaseSync(join(bridge.data, 'codex/logs_2.sqlite'), { readOnly: true, timeout: 5000 });
  return db.prepare('SELECT count(*) AS count FROM logs').get().count;
}

test("a turn adds no trace rows, and its command's output outlives a restart", async () => {
  const before = traceRows();
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  model.when('Count', [exec('echo $((6*7))s; ls missing')], [say(Array(500).fill('word '))]);
  await bridge.runTurn(chat, 'Count');
  await bridge.kill('SIGTERM');
  expect(traceRows()).toBeLessThanOrEqual(before);

  await bridge.restart();
  const command = (await bridge.items(chat)).find(({ kind }) => kind === 'command');
  expect(JSON.stringify(await bridge.get(`/v1/items/${command.id}/output`))).toMatch(/42s.*No such file/);
});

test("Codex's list of models, which it keeps rewriting, lies in the temporary folder until the Bridge stops", async () => {
  const cache = join(bridge.data, 'codex/models_cache.json');
  await until('the list', () => existsSync(cache) && readFileSync(cache, 'utf8').includes('gpt-5.5'));
  const target = realpathSync(cache);
  expect(target).toContain(`${realpathSync(bridge.temporary)}/`);
  await bridge.kill('SIGTERM');
  expect(existsSync(target)).toBe(false);
});
