// Measures the home tools in real Home Assistant, with 5,000 entities and a 500 kB automations.yaml.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer';
import { call, say } from '../../../dev/service/model.ts';
import { startLinked } from '../linked.ts';
import { limitRow, type Report, ratioRow } from '../report.ts';
import { median, timed } from '../samples.ts';

const SEARCHES = 21;

function automations(): string {
  let text = '';
  for (let number = 0; text.length < 500_000; number++) {
    const step = (action: string) => `    - action: ${action}\n      target:\n        entity_id: light.hall\n`;
    text += `- id: rule_${number}
  alias: Rule ${number}
  triggers:
    - trigger: numeric_state
      entity_id: sensor.probe_${number}
      above: 30
  actions:
${(step('light.turn_on') + step('light.turn_off')).repeat(5)}\n`;
  }
  return text;
}

export default (async (add, parts) => {
  const files = {
    'automations.yaml': automations(),
    'custom_components/crowd/__init__.py': readFileSync(join(import.meta.dirname, '../crowd/__init__.py'), 'utf8'),
    'custom_components/crowd/manifest.json': JSON.stringify({ domain: 'crowd', name: 'Crowd', version: '1.0.0' }),
  };
  const { model, bridge, socket } = await startLinked(parts, { files, configuration: 'crowd:' });
  const crowd = (service: string, return_response = false) =>
    socket.sendMessagePromise<{ response: { stall: number; collection: number } }>({
      type: 'call_service',
      domain: 'crowd',
      service,
      return_response,
    });
  await crowd('fill');
  await crowd('longest', true);

  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  let prompts = 0;
  async function use(name: string, args: object) {
    const prompt = `Task ${++prompts}.`;
    model.when(prompt, [call(name, args, 'mcp__tools')], [say('Done')]);
    await bridge.runTurn(chat, prompt);
    const request = model.requestsFor(prompt).at(-1);
    // Codex times each call itself, so this includes the gate and the audit log.
    const [, seconds, output] = /^Wall time: ([\d.]+) .*\nOutput:\s*(\{.*)/s.exec(request?.outputs[0] ?? '') ?? [];
    if (!request || !output) throw new Error(`${name} failed: ${request?.outputs[0]}`);
    return { request, ms: Number(seconds) * 1000, result: JSON.parse(output) };
  }

  const { request } = await use('home_search', { query: 'hall' });
  const [briefing] = /You are inside this Home Assistant.*?Labels: [^\]]*\]/.exec(request.raw) ?? [];
  if (!briefing) throw new Error('The chat had no briefing');
  const listed = (await use('home_search', { query: 'gauge' })).result.total;
  await use('home_config', { kind: 'automation', id: 'rule_400' });
  await use('home_problems', {});
  await use('home_health', { topic: 'unavailable' });
  await use('home_references', { id: 'sensor.probe_400' });
  await use('home_logbook', {});
  const changes = [
    { kind: 'automation', ref: 'rule_400', replace: [{ old: 'above: 30', new: 'above: 25' }] },
    { kind: 'entity', entity_id: 'light.porch', new_entity_id: 'light.lantern' },
  ];
  const { proposal } = (await use('home_propose', { summary: 'A change', changes })).result;
  await bridge.post(`/v1/approvals/${proposal}`, { decision: 'approve' });
  await bridge.post(`/v1/home/changes/${proposal}/undo`, {});
  const { stall, collection } = (await crowd('longest', true)).response;

  const [searches, listings]: [number[], number[]] = [[], []];
  let missed = 0;
  for (let round = 0; round < SEARCHES; round++) {
    const number = Math.round((round * 4999) / (SEARCHES - 1));
    // A live home never stands still between two searches.
    const service_data = { entity_id: 'sensor.electricity_power', state: String(round) };
    await socket.sendMessagePromise({ type: 'call_service', domain: 'house', service: 'set', service_data });
    const { ms, result } = await use('home_search', { query: `gauge ${number}` });
    searches.push(ms);
    if (result.items[0]?.id !== `sensor.probe_${number}`) missed++;
    listings.push(await timed(() => socket.sendMessagePromise({ type: 'get_states' })));
  }

  add(limitRow('The briefing', 'tokens', countTokens(JSON.parse(`"${briefing}"`)), 2000));
  add(limitRow('Entities that search does not list', '', 5000 - listed, 0));
  add(limitRow(`Searches of ${SEARCHES} that do not put their entity first`, '', missed, 0));
  add(ratioRow('A warm search, against one `get_states`', 'ms', median(listings), median(searches), 1));
  add(limitRow("Longest stall of HA's event loop, without garbage collection", 'ms', stall, 100));
  add(limitRow('Longest garbage collection in HA', 'ms', collection));
}) satisfies Report;
