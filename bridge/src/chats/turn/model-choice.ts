import { type Models, type Settled, standInNotice } from '../../account/models.ts';
import type { TurnEnd } from '../../codex/thread.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { ChatRow } from '../chats.ts';
import type { Transcript, TurnRef } from '../transcript/transcript.ts';

interface Parts {
  models: Models;
  transcript: Transcript;
}

/** Runs a turn on its chat's model, and carries it on with another if OpenAI refuses that one. */
export function runOnOfferedModel(
  { models, transcript }: Parts,
  turn: TurnRef,
  chat: ChatRow,
  run: (choice: Pick<Settled, 'model' | 'effort'> & { carryOn: boolean }) => Promise<TurnEnd>,
): Promise<TurnEnd> {
  let tries = 0;
  return models.withFallback(
    () => models.settle(chat),
    async (choice) => {
      if (choice.insteadOf) transcript.warnOnce(turn, standInNotice(choice));
      const end = await run({ model: choice.model, effort: choice.effort, carryOn: tries++ > 0 });
      if (end.status !== 'failed' || end.problem.code !== 'model_unavailable') return end;
      throw new Refusal(502, end.problem.code, end.problem.message);
    },
  );
}
