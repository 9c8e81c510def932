// A scenario passed at one moment, with the home as it was. To pass again, it has to keep both: weekday and sunset too.
import type { Scenario } from '../../contract/home-scenarios.ts';
import type { HomeSnapshot } from '../../link/home.ts';
import { MASK } from '../../secrets/redact.ts';
import { DIALOG_HELPERS } from '../model/dialog-helpers.ts';
import { localTime } from '../results.ts';
import type { Player } from './cast.ts';
import { entitiesIn, scheduled } from './schedule.ts';

const MOST_STATES = 20;
/** The twin works their states out, and would stop if it were given one. */
const COMPUTED = DIALOG_HELPERS.union(new Set(['automation', 'script', 'homeassistant', 'schedule', 'sun', 'timer']));

export function settled(scenario: Scenario, owners: Player[], { config, states, entities }: HomeSnapshot): Scenario {
  const { steps = [] } = scenario;
  const isSet = (id: string) => steps.some((step) => step.entity_id === id && step.state !== undefined);
  const isReported = (id: string) => !COMPUTED.has(entities.get(id)?.platform ?? 'template');
  const relied = new Set([...entitiesIn(scenario), ...owners.flatMap(({ reads }) => [...reads])]);
  const present = [...relied].flatMap((id) => {
    const state = states.get(id)?.state;
    return state !== undefined && state !== MASK && (isSet(id) || isReported(id)) ? [[id, state]] : [];
  });
  return {
    ...scenario,
    start: scheduled(scenario, config.time_zone).start ?? localTime(Date.now(), config.time_zone),
    states: { ...Object.fromEntries(present.slice(0, MOST_STATES)), ...scenario.states },
  };
}
