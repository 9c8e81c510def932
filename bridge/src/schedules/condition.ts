import { Refusal } from '../contract/refusal.ts';
import type { NewSchedule } from '../contract/schedules.ts';
import type { Home } from '../link/home.ts';

type Condition = NonNullable<NewSchedule['condition']>;

const MAX_LENGTH = 20_000;
const TIMEOUT_MS = 20_000;

const invalid = (why: string) => new Refusal(400, 'invalid_condition', `The condition cannot be used: ${why}`);

async function parsed(condition: Condition): Promise<unknown> {
  if (typeof condition !== 'string') return condition;
  const text = condition.trim();
  if (/^\{[{%]/.test(text)) return text;
  const { parse } = (await import('yaml')).default;
  try {
    // Not YAML 1.1, in which `state: on` and `after: 22:00:00` would lose their spelling.
    return parse(condition.replace(/^\uFEFF/, ''), { maxAliasCount: 0, logLevel: 'error' });
  } catch (error) {
    throw invalid((error as Error).message.split('\n')[0]?.replace(/:$/, '.') ?? '');
  }
}

/** Asks Home Assistant whether the condition holds now. Throws when it cannot say. */
export async function holds(home: Home, given: Condition): Promise<boolean> {
  const condition = await parsed(given);
  if (!condition || JSON.stringify(condition).length > MAX_LENGTH) throw invalid('it is empty or too long.');
  if (home.status.connected && !home.works('test_condition')) {
    throw invalid("Codex may not read the home. Allow that in the integration's options.");
  }
  return home.operation('test_condition', { condition }, TIMEOUT_MS).catch((error: Refusal) => {
    throw error.status === 409 ? invalid(error.message.replace(/\s+/g, ' ').slice(0, 300)) : error;
  });
}
