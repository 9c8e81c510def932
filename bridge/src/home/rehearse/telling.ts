import type { ChangeRehearsal } from '../../contract/home-rehearsal.ts';
import { bounded, compact } from '../results.ts';

const MOST_BEHAVIOURS_TOLD = 5;

/** What the card says, in short, so that the model can tell the person or propose something better. */
export function rehearsalTold({ not_rehearsed, behaviours, scenarios, concerns, left_out }: ChangeRehearsal) {
  const told = compact({
    not_rehearsed,
    past: behaviours
      .slice(0, MOST_BEHAVIOURS_TOLD)
      .map(({ name, headline, details }) => [`${name}:`, headline, ...details].join(' ')),
    scenarios: scenarios.map(({ name, is_kept, result, expectations }) => {
      const missed = expectations.flatMap(({ text, instead }) => (instead ? `Expected: ${text} ${instead}` : []));
      return [`${name}${is_kept ? ' (kept)' : ''}: ${result}.`, ...missed].join(' ');
    }),
    note: scenarios.some(({ result }) => result === 'failed')
      ? 'The person sees that a kept scenario fails. If that is meant, say why: a new scenario with its name takes its place.'
      : undefined,
    concerns: concerns.map(({ text }) => text),
    left_out,
  });
  return bounded(told, 6000);
}
