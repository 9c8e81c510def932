// Proposes and applies 40 edits, and then one, in a file of 600 automations.
import { call, say } from '../../../dev/service/model.ts';
import { startLinked } from '../linked.ts';
import { type Report, ratioRow } from '../report.ts';
import { alternate, median, timed } from '../samples.ts';

const AUTOMATIONS = 600;
const ROUNDS = 5;

const automation = (number: number) => `- id: rule_${number}
  alias: Rule ${number}
  triggers:
    - trigger: numeric_state
      entity_id: sensor.electricity_power
      above: ${10_000 + number}
  actions:
    - action: light.turn_on
      target:
        entity_id: light.hall
      data:
        brightness_pct: 10
`;

export default (async (add, parts) => {
  const text = Array.from({ length: AUTOMATIONS }, (_, number) => automation(number)).join('');
  const { model, bridge } = await startLinked(parts, { files: { 'automations.yaml': text } });
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  let edited = 0;

  async function change(count: number): Promise<number> {
    const changes = Array.from({ length: count }, () => {
      const number = edited++;
      const replace = [{ old: `above: ${10_000 + number}`, new: `above: ${20_000 + number}` }];
      return { kind: 'automation', ref: `rule_${number}`, replace };
    });
    const prompt = `Task ${edited}.`;
    model.when(prompt, [call('home_propose', { summary: 'A change', changes }, 'mcp__tools')], [say('Done')]);
    await bridge.runTurn(chat, prompt);
    // Codex times the call itself, which leaves out the rest of the turn.
    const output = model.requestsFor(prompt).at(-1)?.outputs[0] ?? '';
    const [, seconds, proposal] = /^Wall time: ([\d.]+) .*proposal\W+([\da-f-]{36})/s.exec(output) ?? [];
    if (!proposal) throw new Error(`Nothing was proposed: ${output}`);
    const applying = await timed(() => bridge.post(`/v1/approvals/${proposal}`, { decision: 'approve' }));
    return Number(seconds) * 1000 + applying;
  }

  await change(1);
  const { one, many } = await alternate(ROUNDS, { one: () => change(1), many: () => change(40) });
  add(
    ratioRow('40 edits among 600 automations, proposed and applied, against one', 'ms', median(one), median(many), 2),
  );
}) satisfies Report;
