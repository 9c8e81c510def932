// What `home_rehearse` says.
import { MOST_SECONDS } from '../../contract/home-scenarios.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { HomeSnapshot } from '../../link/home.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import { statesReadBy } from '../check/trace/readings.ts';
import { itemsIn, type Sources } from '../model/items.ts';
import { shownPeriod, timesOf } from '../read/period.ts';
import { bounded, compact } from '../results.ts';
import { accountOf } from './account.ts';
import type { Asked } from './asked.ts';
import { behaviourOf } from './behaviour.ts';
import { type Cast, castOf, type Subject, titleOf } from './cast.ts';
import { concernsIn } from './concerns.ts';
import { configOf } from './draft.ts';
import { altersCourse, gapsTold, subjectsGaps } from './gaps.ts';
import { judged } from './judge.ts';
import { playWhatCan, type Side, type Version } from './play.ts';
import { calling, entitiesIn, type Scheduled, scheduled } from './schedule.ts';

const slip = (message: string) => new Refusal(400, 'invalid_arguments', message);

async function existing(id: string, { files }: Sources, snapshot: HomeSnapshot): Promise<Subject> {
  const items = itemsIn((await Promise.all([files.list('automation'), files.list('script')])).flat(), snapshot);
  const item = items.find(({ ref, entity_id }) => ref === id || entity_id === id);
  if (item) {
    const { kind, ref, name, entity_id, config } = item;
    return { kind, ref, name, entity_id, before: config, after: config };
  }
  const advice = snapshot.states.has(id)
    ? 'Find those that act on it with home_references'
    : 'List them with home_config';
  throw new Refusal(404, 'not_found', `There is no automation or script ${id} in the YAML files. ${advice}.`);
}

async function subjectOf({ id, yaml }: Asked, sources: Sources, snapshot: HomeSnapshot): Promise<Subject> {
  const after = yaml === undefined ? undefined : configOf(yaml);
  const item = id === undefined ? undefined : await existing(id, sources, snapshot);
  if (item) return { ...item, after: after ?? item.after };
  if (!after) throw slip('Give the id of an automation or script, or the yaml of a draft.');
  const kind = 'sequence' in after ? 'script' : 'automation';
  // Without its id, since it runs beside the item that has it.
  const { id: _, ...config } = after;
  return { kind, ref: 'draft', name: String(after.alias ?? 'Draft'), before: null, after: config };
}

function periodOf({ start, end }: Asked, timeZone: string) {
  const asked = timesOf({ start, end }, '-7d', timeZone);
  const period = { start: asked.start, end: Math.min(asked.end, Date.now()) };
  if (period.start >= period.end)
    throw slip('start has to be in the past. For the future, give a scenario with a start.');
  if (period.end - period.start > MOST_SECONDS * 1000) throw slip('At most 31 days can be played. Give a later start.');
  return period;
}

function troublesIn(played: Played, cast: Cast) {
  const gaps = subjectsGaps(played, cast);
  const errors = played.errors.filter(
    ({ item, code }) => code !== 'invalid' || !cast.neighbours.some(({ key }) => key === item),
  );
  return compact({
    errors: errors.map(
      ({ item, message, count }) => `${titleOf(cast, item)}: ${message}${count > 1 ? ` (${count} times)` : ''}`,
    ),
    left_out: gapsTold(
      gaps.filter((gap) => played.left_out.includes(gap)),
      cast,
    ),
    caution: gaps.some(altersCourse) ? 'Something was left out, so it may do more in the real home.' : undefined,
  });
}

async function scenarioTold(scenario: Scheduled, played: Played, cast: Cast) {
  const { name, result, expectations } = judged(scenario, played, cast);
  return compact({
    name,
    result,
    failed: expectations.flatMap(({ text, instead }) => (instead ? `Expected: ${text} ${instead}` : [])),
    ...(await accountOf(played, cast)),
    // Where all went as expected, nobody needs the reason.
    ...(result === 'passed' && { decisions: undefined }),
    ...troublesIn(played, cast),
    not_in_the_home: entitiesIn(scenario).filter((id) => !cast.snapshot.states.has(id)),
  });
}

async function pastTold(before: Version | undefined, played: Played, cast: Cast, { home }: Sources) {
  const { snapshot, subjects } = cast;
  const start = Date.parse(played.started_at);
  const compared = subjects.flatMap((player) =>
    before ? behaviourOf(player, before.past, played, cast).behaviour.details : [],
  );
  return compact({
    ...shownPeriod({ start, end: start + played.seconds * 1000 }, snapshot.config.time_zone),
    ...(await accountOf(played, cast, (step) => statesReadBy(home, snapshot, step))),
    against_the_present_version: compared,
    ...troublesIn(played, cast),
  });
}

export async function answer(asked: Asked, sources: Sources) {
  const snapshot = await sources.home.snapshot();
  const { time_zone } = snapshot.config;
  const item = await subjectOf(asked, sources, snapshot);
  const scenarios = (asked.scenarios ?? []).map((scenario) =>
    scheduled(item.kind === 'script' ? calling(item.ref, scenario) : scenario, time_zone),
  );
  const past = scenarios.length === 0 || asked.start || asked.end ? periodOf(asked, time_zone) : null;
  const cast = await castOf([item], sources, snapshot);
  const sides: Side[] = past && item.before && item.after !== item.before ? ['after', 'before'] : ['after'];
  const { versions, pastFailure } = await playWhatCan(sources.home, cast, { sides, scenarios, past });
  const [after = { scenarios: [], past: null }, before] = versions;
  const told = scenarios.flatMap((scenario, at) =>
    after.scenarios.slice(at, at + 1).map((played) => scenarioTold(scenario, played, cast)),
  );
  const isOff = item.kind === 'automation' && snapshot.states.get(item.entity_id ?? '')?.state === 'off';
  return bounded(
    compact({
      note: isOff
        ? 'It is turned off in the home, so nothing triggers it there. Here it ran as if it were on.'
        : undefined,
      scenarios: await Promise.all(told),
      past: after.past && (await pastTold(before, after.past, cast, sources)),
      past_not_played: pastFailure,
      concerns: concernsIn(
        before,
        after,
        scenarios.map(({ name }) => name),
        cast,
      ).map(({ text }) => text),
      ran_beside: cast.neighbours.map(({ item }) => item.entity_id),
    }),
  );
}
