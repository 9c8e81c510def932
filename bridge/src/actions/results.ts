import type { Problem } from '../contract/common.ts';
import { problemOf } from '../contract/refusal.ts';
import type { ActionResult } from '../contract/unattended.ts';
import type { Outcomes } from '../unattended/outcomes.ts';
import { responseSchemaOf } from './response-schema.ts';
import type { Runs } from './runs.ts';

const TIMED_OUT: Problem = {
  code: 'time_limit',
  message: 'Codex did not finish within the time limit, and was stopped.',
};
const STOPPED: Problem = { code: 'stopped', message: 'The turn was stopped before it finished.' };

/** What an automation is told of a turn. */
export class Results {
  readonly #outcomes: Outcomes;
  readonly #runs: Runs;

  constructor(outcomes: Outcomes, runs: Runs) {
    this.#outcomes = outcomes;
    this.#runs = runs;
  }

  /** Answers when the turn has ended, or after `seconds` if that is sooner. */
  async within(turnId: string, seconds: number): Promise<ActionResult> {
    await this.#outcomes.awaitEnd(turnId, seconds);
    return this.of(turnId);
  }

  of(turn_id: string): ActionResult {
    const result = { ...this.#outcomes.of(turn_id), data: null };
    const { status, text } = result;
    const run = this.#runs.ofTurn(turn_id);
    if (status === 'stopped') return { ...result, error: run?.timed_out ? TIMED_OUT : STOPPED };
    if (status !== 'completed' || !run?.response_schema) return result;
    try {
      return { ...result, data: responseSchemaOf(JSON.parse(run.response_schema)).read(text) };
    } catch (thrown) {
      return { ...result, status: 'failed', error: problemOf(thrown) };
    }
  }
}
