// Meters that the energy dashboard does not count, and that a report would otherwise miss.
import type { Home } from '../../link/home.ts';
import { domainOf } from '../model/config.ts';
import { idsWrittenIn } from '../model/entities.ts';

const CLASSES = ['energy', 'gas', 'water'];
const MOST_NAMED = 15;

/** A sentence for the model, or nothing if there is no such meter. */
export async function otherMeters(home: Home, preferences: unknown): Promise<string | undefined> {
  if (!home.works('snapshot')) return undefined;
  const counted = idsWrittenIn(preferences);
  const ids = [...(await home.snapshot()).states.values()]
    .filter(({ attributes }) => CLASSES.includes(attributes.device_class ?? ''))
    .filter(({ attributes }) => ['total', 'total_increasing'].includes(attributes.state_class ?? ''))
    .map(({ entity_id }) => entity_id)
    .filter((id) => domainOf(id) === 'sensor' && !counted.has(id))
    .sort();
  if (ids.length === 0) return undefined;
  const more = ids.length > MOST_NAMED ? `, and ${ids.length - MOST_NAMED} more that home_search finds` : '';
  return `These meters are not on the dashboard. Read them with home_statistics: ${ids.slice(0, MOST_NAMED).join(', ')}${more}.`;
}
