import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ScriptedModel } from '../../dev/service/model.ts';

/** Signs in a Codex that a test is about to start without the Bridge. */
export async function saveSignIn(model: ScriptedModel, codexHome: string): Promise<void> {
  const reply = await fetch(`${model.url}/oauth/token`, { method: 'POST' });
  const tokens = { ...((await reply.json()) as object), account_id: model.account.id };
  const saved = { auth_mode: 'chatgpt', tokens, last_refresh: new Date().toISOString() };
  writeFileSync(join(codexHome, 'auth.json'), JSON.stringify(saved), { mode: 0o600 });
}
