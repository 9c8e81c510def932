import type { Threads } from '../../codex/threads.ts';
import { Refusal } from '../../contract/refusal.ts';
import { redact } from '../../secrets/redact.ts';
import type { Turns } from '../turn/turns.ts';
import type { Transcript } from './transcript.ts';

interface Parts {
  transcript: Transcript;
  turns: Turns;
  threads: Threads;
}

export async function commandOutput({ transcript, turns, threads }: Parts, itemId: string): Promise<string> {
  const { kind, turn_id, codex_item_id } = transcript.row(itemId);
  const { thread_id, codex_turn_id } = turns.row(turn_id);
  if (kind === 'command' && thread_id && codex_turn_id && codex_item_id) {
    const output = await threads.commandOutput(thread_id, codex_turn_id, codex_item_id);
    if (output !== undefined) return redact(output);
  }
  throw new Refusal(404, 'no_output', 'Codex has kept no output for this. A command has some once it has finished.');
}
