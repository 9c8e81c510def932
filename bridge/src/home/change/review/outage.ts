// What the home goes without while an integration is stopped.
import type { HomeSnapshot } from '../../../link/home.ts';
import { domainOf, someOf } from '../../model/config.ts';
import { entitiesWrittenIn, nameOf } from '../../model/entities.ts';
import { entitiesReached, indexOf } from '../../model/home-index.ts';
import { dashboardsOf } from '../../model/items.ts';
import type { Sources } from '../drafts.ts';

const MOST_NAMED = 10;
const GUARDING_DOMAINS = new Set(['lock', 'alarm_control_panel', 'siren']);
const GUARDING_CLASSES = new Set(
  `binary_sensor.smoke binary_sensor.carbon_monoxide binary_sensor.gas binary_sensor.heat binary_sensor.moisture
   binary_sensor.safety binary_sensor.lock cover.garage cover.gate cover.door`.split(/\s+/),
);

function guardsTheHome(id: string, { states }: HomeSnapshot): boolean {
  const domain = domainOf(id);
  return GUARDING_DOMAINS.has(domain) || GUARDING_CLASSES.has(`${domain}.${states.get(id)?.attributes.device_class}`);
}

async function usersOf(domain: string, ids: Set<string>, sources: Sources): Promise<string[]> {
  const { home, snapshot } = sources;
  const [{ index }, dashboards] = await Promise.all([indexOf(sources, snapshot), dashboardsOf(home)]);
  const reached = entitiesReached(snapshot);
  const items = index.filter(
    ({ references }) =>
      !reached(references).isDisjointFrom(ids) ||
      references.some(({ kind, id, enabled }) => enabled && kind === 'action' && domainOf(id) === domain),
  );
  const boards = dashboards.filter(({ config }) => entitiesWrittenIn(config, snapshot).some((id) => ids.has(id)));
  return [
    ...items.map(({ kind, name }) => `the ${kind} “${name}”`),
    ...boards.map(({ name }) => `the dashboard “${name}”`),
  ];
}

export async function outageOf(entry_id: string, does: 'reload' | 'disable', sources: Sources) {
  const { home, snapshot } = sources;
  const facts = await home.operation('integration_facts', { entry_id });
  const present = (ids: string[]) => ids.filter((id) => snapshot.states.has(id));
  const guarding = (ids: string[]) => present(ids).filter((id) => guardsTheHome(id, snapshot));
  const named = (ids: string[]) => ids.map((id) => nameOf(id, snapshot));
  const told = (lead: string, names: string[]) => (names.length > 0 ? [`${lead}: ${someOf(names, MOST_NAMED)}.`] : []);

  const own = present(facts.entities);
  const users = await usersOf(facts.domain, new Set(own), sources);
  const time = does === 'reload' ? 'while it reloads' : 'until it is enabled again';
  return {
    warnings: [
      ...told(`${own.length === 1 ? '1 entity is' : `${own.length} entities are`} unavailable ${time}`, named(own)),
      ...told('It is used by', users),
      ...told('These integrations depend on it', facts.dependents),
    ],
    sensitive: [
      ...told(`Locks, doors or alarms stop working in Home Assistant ${time}`, named(guarding(own))),
      ...told('Locks, doors or alarms that depend on it may stop too', named(guarding(facts.dependent_entities))),
    ],
  };
}
