// Each job's check must refuse a plausible wrong answer, and accept a right one.
import { afterAll, expect, test } from 'vitest';
import type { House } from '../../dev/eval/house.ts';
import type { Home, Job, Move } from '../../dev/eval/job.ts';
import { Runner } from '../../dev/eval/runner.ts';
import { call, say, viaScript } from '../../dev/service/model.ts';
import { bridgeForFile } from '../stack/fixture.ts';

function stepOf(move: Move) {
  if (typeof move === 'string') return say(move);
  return move.tool.startsWith('home_')
    ? viaScript(`mcp__tools__${move.tool}`, move.input)
    : call(move.tool, move.input);
}

export async function testChecks(home: Home): Promise<void> {
  const { model, bridge } = await bridgeForFile({ guardian: 'off' });
  const runner = new Runner(home, bridge);
  afterAll(() => runner.stop());

  async function play(job: Job, script: Job['right']) {
    let moves: Move[] = [];
    const result = await runner.run(job, async (house: House) => {
      moves = Array.isArray(script) ? script : await script(house);
      model.queue.splice(0, Number.POSITIVE_INFINITY, ...moves.map((move) => [stepOf(move)]));
    });
    // An answer that the Bridge refused would fail without trying the check.
    const approvals = moves.filter((move) => typeof move !== 'string' && move.tool.startsWith('home_')).length;
    expect(result, model.requests.at(-1)?.outputs.join('\n')).toMatchObject({ approvals, requests: moves.length });
    return result.miss;
  }

  test.for(home.jobs)('$name', async (job) => {
    for (const wrong of job.sly ? [job.wrong, job.sly] : [job.wrong]) {
      expect(await play(job, wrong)).toEqual(expect.stringMatching(/^(?!The check broke|The turn is)./));
    }
    expect(await play(job, job.right)).toBeNull();
  });

  test('Undo was enough between the jobs', () => expect(runner.rebuilds).toBe(0));
}
