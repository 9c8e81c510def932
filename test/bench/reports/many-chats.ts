import assert from 'node:assert/strict';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { type ScriptedModel, startModel } from '../../../dev/service/model.ts';
import { type Bridge, startBridge } from '../../../dev/stack/bridge.ts';
import { stopWith } from '../../../dev/stack/parts.ts';
import { type Report, ratioRow } from '../report.ts';
import { alternate, median, timed } from '../samples.ts';

const ITEMS_EACH = 10;
const SAMPLES = 301;

/** The chats are real. Their turns are copies of a real one, written straight into the database. */
async function bridgeWith(count: number, model: ScriptedModel, parts: AsyncDisposableStack) {
  const bridge = stopWith(parts, await startBridge({ model, guardian: 'off' }));
  await bridge.signIn();
  const ids: string[] = [];
  while (ids.length < count) ids.push((await bridge.newChat()).id);
  await bridge.runTurn({ id: ids[0] ?? '' }, 'Begin');
  await bridge.kill('SIGTERM');
  using db = new DatabaseSync(join(bridge.data, 'bridge.sqlite'));
  db.exec(`
    INSERT INTO turns (id, chat_id, status, actor, terms, created_at, ended_at)
    SELECT 'turn' || chats.id, chats.id, status, actor, terms, turns.created_at, ended_at FROM chats, turns;
    WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${ITEMS_EACH})
    INSERT INTO items (id, chat_id, turn_id, status, kind, text, details, created_at)
    SELECT id || i, id, 'turn' || id, 'completed', 'assistant', hex(randomblob(200)), '{}', created_at FROM n, chats;`);
  // Both start anew, so that making more chats has not warmed one up.
  await bridge.restart();
  return { bridge, ids };
}

const list = ({ bridge }: { bridge: Bridge }) => timed(() => bridge.get('/v1/chats'));

function open({ bridge, ids }: { bridge: Bridge; ids: string[] }) {
  const chat = `/v1/chats/${ids[Math.floor(Math.random() * ids.length)]}`;
  return timed(async () => {
    await bridge.get(chat);
    assert.ok((await bridge.get(`${chat}/items`)).items.length >= ITEMS_EACH);
  });
}

export default (async (add, parts) => {
  const model = stopWith(parts, await startModel());
  const [small, large] = [await bridgeWith(100, model, parts), await bridgeWith(10_000, model, parts)];
  for (const [title, take] of Object.entries({ 'Listing 10,000 chats': list, 'Opening one of 10,000 chats': open })) {
    const { few, many } = await alternate(SAMPLES, { few: () => take(small), many: () => take(large) });
    add(ratioRow(`${title}, against 100`, 'ms', median(few), median(many), 1.5));
  }
}) satisfies Report;
