import type { Replay } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';

const times = (count: number) => t(count === 1 ? 'replay.once' : 'replay.times', { count });

export function replaySentence({ days, before, after }: Replay): string {
  const period = t(days === 7 ? 'replay.week' : days === 1 ? 'replay.day' : 'replay.days', { days });
  if (after === null)
    return before === null ? t('replay.unknown') : t('replay.removed', { times: times(before), period });
  return before === null
    ? t('replay.new', { times: times(after), period })
    : t(before === after ? 'replay.same' : 'replay.changed', { times: times(after), period, before });
}
