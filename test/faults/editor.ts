// A person who saves an automation in Home Assistant's own editor, which rewrites the file that changes are made in.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { cues } from './ledger.ts';
import type { Person } from './people.ts';

const CUE_WAIT_MS = 1500;
const ANSWER_MS = 80_000;

export async function saveInEditor({ dice, ledger, chat, ha }: Person): Promise<void> {
  const cue = dice.pick(['change', 'undo'] as const);
  await once(cues, cue, { signal: AbortSignal.timeout(CUE_WAIT_MS) }).catch(() => {});
  await sleep(dice.below(dice.pick([30, 300])));
  const save = { alias: `saved_${chat.id}_${ledger.saves.length}`, acknowledged: false };
  ledger.saves.push(save);
  const config = { alias: save.alias, triggers: [{ trigger: 'event', event_type: save.alias }], actions: [] };
  const response = await fetch(`${ha.url}/api/config/automation/config/${save.alias}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ha.adminToken}` },
    body: JSON.stringify(config),
    signal: AbortSignal.timeout(ANSWER_MS),
  }).catch(() => undefined);
  save.acknowledged = response?.status === 200;
}
