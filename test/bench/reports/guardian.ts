// What the guardian adds to a question that takes many looks at the home.
import assert from 'node:assert/strict';
import { pause, say, viaScript } from '../../../dev/service/model.ts';
import { startLinked } from '../linked.ts';
import { limitRow, type Report, ratioRow } from '../report.ts';
import { timed } from '../samples.ts';

const THINKING_MS = 1000;
const LOOKS: [tool: string, input: object][] = [
  ['home_search', { query: 'light' }],
  ['home_search', { query: 'battery' }],
  ['home_states', { entity_ids: ['light.hall', 'lock.front_door'] }],
  ['home_config', { kind: 'automation', id: 'hall_light_on_motion' }],
  ['home_references', { id: 'light.porch' }],
  ['home_problems', {}],
  ['home_actions', { query: 'light' }],
  ['home_logbook', {}],
  ['home_history', { entity_ids: ['sensor.bedroom_temperature'] }],
  ['home_log', {}],
];

export default (async (add, parts) => {
  const { model, bridge } = await startLinked(parts);

  async function ask(prompt: string, guardian: 'all' | 'off', looks: typeof LOOKS, thinkingMs: number) {
    await bridge.patch('/v1/settings', { guardian });
    model.guardian.thinkingMs = thinkingMs;
    const replies = [...looks.map(([tool, input]) => viaScript(`mcp__tools__${tool}`, input)), say('Done')];
    model.when(prompt, ...replies.map((reply) => [pause(thinkingMs), reply]));
    const [chat, before] = [await bridge.newChat(), model.guardian.requests.length];
    const ms = await timed(async () => assert.equal((await bridge.runTurn(chat, prompt)).status, 'completed'));
    const failed = model
      .requestsFor(prompt)
      .at(-1)
      ?.outputs.filter((output) => output.includes('"isError":true'));
    assert.deepEqual(failed, []);
    return { ms, own: model.requestsFor(prompt), rated: model.guardian.requests.slice(before) };
  }

  await ask('Warm up', 'off', LOOKS, 0);
  const { own, rated } = await ask('Take eight looks', 'all', LOOKS.slice(0, 8), 0);
  add(limitRow("Guardian requests for eight looks, against the turn's own", '', rated.length, 2, own.length));
  const overhead = Math.min(...rated.map(({ raw, prompt }) => raw.length - JSON.stringify(prompt).length));
  add(limitRow('Overhead of one guardian request', 'kB', overhead / 1000, 4));
  add(limitRow("A new chat's first request", 'kB', Buffer.byteLength(own[0]?.raw ?? '') / 1000, 55));

  const off = await ask('Take ten looks alone', 'off', LOOKS, THINKING_MS);
  const on = await ask('Take ten looks, watched', 'all', LOOKS, THINKING_MS);
  // The last two looks are new to the guardian, so it still has a batch to rate.
  assert.equal(on.rated.length, 2);
  add(ratioRow('Ten reads, guardian on against off, when both models take 1 s', 'ms', off.ms, on.ms, 1.25));
}) satisfies Report;
