import type { Problem } from '../contract/common.ts';
import type { ChatGptAccount } from './account.ts';

/** Adds when the limit ends, if OpenAI says. Nothing is locked meanwhile: each message asks OpenAI afresh. */
export async function withReset(problem: Problem, account: ChatGptAccount): Promise<Problem> {
  const usage = await account.usage().catch(() => undefined);
  const spent = usage?.windows.filter(({ used_percent }) => used_percent >= 100) ?? [];
  const reset = spent
    .flatMap(({ resets_at }) => resets_at ?? [])
    .sort()
    .at(-1);
  if (!reset) return problem;
  const moment = `${reset.slice(0, 10)} at ${reset.slice(11, 16)} UTC`;
  return { ...problem, message: `This ChatGPT plan's usage limit is reached. It resets on ${moment}. Try again then.` };
}
