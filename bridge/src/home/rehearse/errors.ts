// Which errors of a new version are its own fault.
import type { Played } from '../../link/wire/rehearsal.ts';
import { clip } from '../results.ts';
import { type Cast, playerOf, titleOf } from './cast.ts';
import { altersCourse, gapsFor } from './gaps.ts';
import { playsOf, type Version } from './play.ts';
import { afterOf, dayAndTimeOf, sentence, timesOf } from './words.ts';

type Problem = Played['errors'][number];

export interface RunError {
  text: string;
  /** False if the old version had it too, or it may come from something left out. */
  isNew: boolean;
}

/** The same mistake quotes other values, and stands at another step, once its item is edited. */
const shapeOf = ({ item, code, message }: Problem) =>
  code === 'endless' ? code : `${item} ${message.replace(/ when rendering template .*/s, '').replace(/\d+/g, '#')}`;

/** A loop may wait for an effect that is not modelled. A trigger that never fires breaks nothing. */
function mayComeFromGap({ item, code }: Problem, played: Played, cast: Cast): boolean {
  const player = playerOf(cast, item);
  const listed = { ...played, errors: [] };
  return (player ? [player] : cast.subjects)
    .flatMap((each) => gapsFor(each, listed, cast))
    .some((gap) => (gap.kind === 'effect' ? code === 'endless' : gap.kind !== 'trigger' && altersCourse(gap)));
}

/** A neighbour's own errors are not this change's business, unless the change brings them about. */
export function errorsIn(before: Version | undefined, after: Version, names: string[], cast: Cast): RunError[] {
  const old = new Set(playsOf(before).flatMap(({ errors }) => errors.map(shapeOf)));
  const isTheirs = (item: string | null) => cast.neighbours.some(({ key }) => key === item);
  const all = playsOf(after).flatMap((played, at) =>
    played.errors.flatMap((problem) => {
      const { item, code, message, after_seconds, count } = problem;
      const isOld = old.has(shapeOf(problem));
      if (code === 'invalid' || code === 'limit' || (isOld && isTheirs(item))) return [];
      const when =
        played === after.past
          ? `with the recorded past, ${dayAndTimeOf(played.started_at, after_seconds, cast.snapshot)}`
          : `in “${names[at]}”, ${afterOf(after_seconds)}`;
      const failed = `${titleOf(cast, item)} failed ${count > 1 ? `${timesOf(count)}, first ` : ''}${when}`;
      const isInDoubt = mayComeFromGap(problem, played, cast);
      const excuse = isOld
        ? ' That happens without this change too.'
        : isInDoubt
          ? ' That may come from what was left out.'
          : '';
      const isNew = !excuse && (code === 'endless' || !isTheirs(item));
      return { shape: shapeOf(problem), text: `${failed}: ${sentence(clip(message, 500))}${excuse}`, isNew };
    }),
  );
  return [...Map.groupBy(all, ({ shape }) => shape).values()].flatMap(
    (alike) => alike.find(({ isNew }) => isNew) ?? alike.slice(0, 1),
  );
}
