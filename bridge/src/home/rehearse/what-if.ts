import type { Rehearsal, RehearsalRequest } from '../../contract/home-scenarios.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import { alone } from './cast.ts';
import { configOf } from './draft.ts';
import { verdictsOn } from './judge.ts';
import { play } from './play.ts';
import { scheduled } from './schedule.ts';

/** One automation by itself, in one scenario. */
export async function whatIf(home: Home, request: RehearsalRequest): Promise<Rehearsal> {
  const after = configOf(request.yaml);
  const snapshot = await home.snapshot();
  const scenario = scheduled(
    { ...request.scenario, name: request.scenario.name ?? 'What if' },
    snapshot.config.time_zone,
  );
  const item = {
    kind: 'automation',
    ref: String(after.id ?? 'draft'),
    name: String(after.alias ?? 'Draft'),
    before: null,
    after,
  };
  const [version] = await play(home, alone(item, snapshot), { sides: ['after'], scenarios: [scenario], past: null });
  const played = version?.scenarios[0];
  if (!played) throw new Refusal(409, 'not_rehearsed', 'Home Assistant gave no result.');
  const { states, errors, left_out, counts } = played;
  const cut = counts.calls - played.calls.length;
  return {
    calls: played.calls,
    states,
    errors,
    left_out: [
      ...left_out,
      ...(cut > 0 ? [{ kind: 'calls', what: `${cut} calls`, why: 'There were too many to list.' }] : []),
    ],
    expectations: verdictsOn(scenario, played, snapshot),
  };
}
