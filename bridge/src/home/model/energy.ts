// The energy settings as sources and devices, each with a type and an id.
import type { Home } from '../../link/home.ts';
import type { EnergyLists } from '../../link/wire/admin.ts';
import { type Config, isConfig } from './config.ts';

const SOURCES = 'energy_sources';
const DEVICE_LISTS: Record<string, string> = {
  device: 'device_consumption',
  water_device: 'device_consumption_water',
  gas_device: 'device_consumption_gas',
};
export const ENERGY_TYPES = ['grid', 'solar', 'battery', 'gas', 'water', 'home', ...Object.keys(DEVICE_LISTS)];

export const listOf = (type: string) => DEVICE_LISTS[type] ?? SOURCES;

export const storedEntry = (type: string, fields: Config): Config =>
  type in DEVICE_LISTS ? fields : { ...fields, type };

/** An entry has no id of its own, so it goes by its main meter. */
function meterOf(entry: Config): string {
  const fields = { ...(isConfig(entry.power_config) && entry.power_config), ...entry };
  const names = Object.keys(fields).filter((name) => /^stat_(?:consumption|energy|rate)/.test(name) && fields[name]);
  return String(fields[names.sort()[0] ?? '']);
}

/** Without those that are hidden. */
export function energyEntries(lists: EnergyLists) {
  return Object.entries(lists).flatMap(([name, entries]) => {
    const deviceType = Object.keys(DEVICE_LISTS).find((type) => listOf(type) === name);
    return entries
      .filter(isConfig)
      .map((stored) => ({ type: deviceType ?? String(stored.type), id: meterOf(stored), stored }));
  });
}

/** What Home Assistant would find wrong if the settings had these lists, in its own words. */
export async function energyIssues(home: Pick<Home, 'operation' | 'command'>, lists: EnergyLists): Promise<string[]> {
  const issues = await home.operation('energy_issues', { lists });
  if (issues.length === 0) return [];
  const request = { language: 'en', category: 'issues', integration: ['energy'] };
  const { resources } = await home.command({ type: 'frontend/get_translations', ...request });
  const sentences = issues.map(({ type, id, value, placeholders }) => {
    const [title = type, description = ''] = ['title', 'description'].map(
      (part) => resources[`component.energy.issues.${type}.${part}`],
    );
    const filled = description.replace(/\{(\w+)\}/g, (whole, name) => placeholders[name] ?? whole);
    // A reading changes from one moment to the next, and would make an old issue look new.
    return `${title}. ${filled} ${id}${typeof value === 'string' ? ` (${value})` : ''}.`;
  });
  return [...new Set(sentences)];
}
