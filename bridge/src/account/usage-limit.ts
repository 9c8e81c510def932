import type { Usage } from '../contract/account.ts';
import type { Problem } from '../contract/common.ts';
import type { ChatGptAccount } from './account.ts';

export const lastReset = (windows: Usage['windows']) =>
  windows
    .flatMap(({ resets_at }) => resets_at ?? [])
    .sort()
    .at(-1);

export const momentOf = (time: string) => `${time.slice(0, 10)} at ${time.slice(11, 16)} UTC`;

/** Adds when the limit ends, if OpenAI says. Nothing is locked meanwhile: each message asks OpenAI afresh. */
export async function withReset(problem: Problem, account: ChatGptAccount): Promise<Problem> {
  const usage = await account.usage().catch(() => undefined);
  const reset = lastReset(usage?.windows.filter(({ used_percent }) => used_percent >= 100) ?? []);
  if (!reset) return problem;
  const message = `This ChatGPT plan's usage limit is reached. It resets on ${momentOf(reset)}. Try again then.`;
  return { ...problem, message };
}
