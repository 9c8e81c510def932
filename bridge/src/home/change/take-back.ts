import type { Problem } from '../../contract/common.ts';
import { Refusal } from '../../contract/refusal.ts';
import { someOf } from '../model/config.ts';
import type { Mover } from './mover.ts';
import type { Journal } from './records.ts';
import { type Move, opposite } from './steps.ts';

const NOTHING_WRITTEN = / ?Nothing was written\./;

export const lossesTold = (losses: string[]): string => `Not every entity id could be kept: ${someOf(losses, 30)}.`;

/** How a batch that failed has left the home. */
interface Aftermath {
  problem: Problem;
  /** The moves that are still in effect. */
  stayed: Move[];
}

/** Reverses what a failed batch did, then looks at what is there. Throws while Home Assistant is out of reach. */
export async function takeBack(journal: Journal, failure: Problem, mover: Mover, titles: string[]): Promise<Aftermath> {
  const { moves, written = 0, reached = moves.length } = journal;
  const forward = moves.slice(0, reached);
  const back = forward
    .map(
      ({ step, to, left, values }): Move => ({
        step,
        to: opposite(to),
        seen: left,
        valuesSeen: values,
        isTakeBack: true,
      }),
    )
    .reverse();
  const [troubles, losses] = [new Set<string>(), [] as string[]];
  let hadWritten = written > 0;

  const attempt = async <T>(work: Promise<T>) =>
    work.catch((error) => {
      if (error instanceof Refusal && error.status < 502)
        return void troubles.add(error.message.replace(NOTHING_WRITTEN, ''));
      const message = `${failure.message} Everything will be put back once Home Assistant answers again.`;
      throw new Refusal(503, 'change_interrupted', message, { cause: error });
    });
  const standings = async (some: Move[], expected = opposite(some[0]?.to ?? 'after')) =>
    (await attempt(
      mover.standings(
        some.map(({ step }) => step),
        expected,
      ),
    )) ?? [];

  await attempt(mover.noteValues(back));
  for (const round of mover.rounds(back)) {
    const states = await standings(round.moves);
    // What somebody else has changed meanwhile is theirs.
    const moved = round.moves.filter(({ to }, at) => states[at] === opposite(to));
    hadWritten ||= moved.length > 0;
    const isBack = await attempt(round.apply(moved).then(() => true));
    const restored = round.moves.filter(({ to }, at) => states[at] === to || (isBack && states[at] !== 'changed'));
    losses.push(...((await attempt(round.confirm(restored, false))) ?? []));
  }

  await attempt(mover.settleValues(back));
  await attempt(mover.flush());
  const states = await standings(forward);
  const stayed = forward.filter(({ step, to }, at) => {
    if (states[at] === opposite(to) || mover.isShared(step)) return false;
    return states[at] !== 'changed' || at < written;
  });
  // After a crash, nothing tells whether their edit was made on top of ours.
  const unsure = journal.reached === undefined ? forward.filter((_, at) => states[at] === 'changed') : [];
  const named = (some: Move[]) =>
    someOf(
      some.map(({ index }) => titles[index ?? -1] ?? 'an item'),
      30,
    );

  const cause = hadWritten ? failure.message.replace(NOTHING_WRITTEN, '') : failure.message;
  const told = (code: Problem['code'], ...sentences: string[]): Aftermath => ({
    problem: { code, message: [cause, ...sentences, ...(losses.length > 0 ? [lossesTold(losses)] : [])].join(' ') },
    stayed,
  });
  if (stayed.length > 0) return told('partly_applied', `This could not be put back: ${named(stayed)}.`, ...troubles);
  if (unsure.length > 0)
    return told(failure.code, `Everything was put back, except what somebody else has edited: ${named(unsure)}.`);
  if (!hadWritten) return told(failure.code, ...(NOTHING_WRITTEN.test(cause) ? [] : ['Nothing was written.']));
  return told(
    failure.code,
    troubles.size > 0 ? 'Everything was put back, but could not be reloaded.' : 'Everything was put back.',
  );
}
