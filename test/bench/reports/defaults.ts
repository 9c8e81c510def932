// What three everyday requests cost with default settings, so with the guardian on, through Home Assistant.
import assert from 'node:assert/strict';
import { homeReply } from '../../../dev/demo/demo-home.ts';
import { say, viaScript } from '../../../dev/service/model.ts';
import { until } from '../../../dev/stack/wait.ts';
import { throughHomeAssistant } from '../bridge-side.ts';
import { startLinked } from '../linked.ts';
import { limitRow, type Report } from '../report.ts';
import { median, timed } from '../samples.ts';

const SAMPLES = 5;
const AGENT = 'conversation.codex';

export default (async (add, parts) => {
  const { model, bridge, ha, socket } = await startLinked(parts, { bridge: { guardian: 'all' } });
  const post = async (path: string, body: object) => {
    const headers = { authorization: `Bearer ${ha.adminToken}` };
    const response = await fetch(`${ha.url}/api/${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
    // biome-ignore lint/suspicious/noExplicitAny: each use checks the part that it needs
    return (await response.json()) as any;
  };

  /** The requests are those of the first time, since the guardian does not rate the same text twice. */
  async function report(title: string, firstTextMs: (time: number) => Promise<number>) {
    const [own, rated] = [model.requests.length, model.guardian.requests.length];
    const times = [await firstTextMs(0)];
    const guardian = model.guardian.requests.length - rated;
    const result = `${model.requests.length - own + guardian}, of which ${guardian} the guardian's`;
    while (times.length < SAMPLES) times.push(await firstTextMs(times.length));
    add({ title: `${title}: model requests`, result });
    add(limitRow(`${title}: first text`, 'ms', median(times)));
  }

  const side = await throughHomeAssistant(bridge, socket);
  const inNewChat = async (text: string, time: number) => (await side.newChat())(text + '!'.repeat(time));
  await report('A new chat', async (time) => (await inNewChat('Say hello', time)).firstTextMs);

  model.always('porch', (request) => homeReply(request) ?? []);
  await report('An automation fix', async (time) => {
    const { firstTextMs, text } = await inNewChat('Mend the porch automation', time);
    assert.match(text, /Approve the proposal/);
    return firstTextMs;
  });

  const [entry] = await socket.sendMessagePromise<{ entry_id: string }[]>({
    type: 'config_entries/get',
    domain: 'codex_bridge',
  });
  const flows = 'config/config_entries/subentries/flow';
  await post(`${flows}/${(await post(flows, { handler: [entry?.entry_id, 'conversation'] })).flow_id}`, {});
  await until(AGENT, async () => {
    const states = await socket.sendMessagePromise<{ entity_id: string; state: string }[]>({ type: 'get_states' });
    return states.some(({ entity_id, state }) => entity_id === AGENT && state === 'unknown');
  });
  await report('A voice command', (time) => {
    const text = `Lights please${'!'.repeat(time)}`;
    model.when(text, [viaScript('mcp__tools__intent__HassTurnOn', { name: 'Hall light' })], [say('It is on.')]);
    return timed(async () => {
      const { response } = await post('conversation/process', { text, agent_id: AGENT });
      assert.equal(response.speech.plain.speech, 'It is on.');
      assert.match(model.requestsFor(text).at(-1)?.outputs[0] ?? '', /action_done/);
    });
  });
}) satisfies Report;
