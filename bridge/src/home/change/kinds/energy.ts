import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { EnergyLists } from '../../../link/wire/admin.ts';
import type { Config } from '../../model/config.ts';
import { ENERGY_TYPES, energyEntries, energyIssues, listOf, storedEntry } from '../../model/energy.ts';
import { type Common, type Sources, slip, withoutNulls } from '../drafts.ts';
import { Name, Settings } from './fields.ts';
import { asAnswer, asked, type Kind, requireWorking } from './kind.ts';

/** Each side has only the lists that change. */
interface EnergyStep {
  store: 'energy';
  before: EnergyLists;
  after: EnergyLists;
}
type EnergyDraft = Common & { step: EnergyStep };

declare module '../steps.ts' {
  interface Steps {
    energy: EnergyStep;
  }
}
declare module '../drafts.ts' {
  interface Drafts {
    energy: EnergyDraft;
  }
}

const FIELDS = `Fields that start with stat_ take a statistic id, usually a sensor's. All types: name, stat_rate (power or flow). \
grid: stat_energy_from (import), stat_energy_to (export), a price, and for export one of stat_compensation, \
entity_energy_price_export, number_energy_price_export. solar: stat_energy_from. battery: stat_energy_from (discharged), \
stat_energy_to (charged), stat_soc, capacity. gas, water: stat_energy_from, a price. home: stat_energy_to. Devices: \
stat_consumption, included_in_stat (the device whose meter counts this one too). A price is one of stat_cost, \
entity_energy_price, number_energy_price`;

const Edit = z.strictObject({
  type: z.enum(ENERGY_TYPES).describe('Of the source or device'),
  id: Name.optional().describe('Of the source or device to edit or delete. Leave out to add one'),
  config: Settings.optional().describe(`Only the fields to set; null clears one. ${FIELDS}`),
  delete: z.literal(true).optional().describe('Remove the one with this id'),
});
type Edit = z.infer<typeof Edit>;

const EnergyChange = z
  .strictObject({
    kind: z.literal('energy'),
    edits: z.array(Edit).min(1).max(200).describe('One for each source or device'),
  })
  .describe(
    "The energy dashboard's sources, prices and devices. Read them with home_energy {settings: true}, and find meters " +
      'with home_statistics {query}. Put all edits in one change. What you leave out stays',
  );

function edit(lists: EnergyLists, { type, id, config, delete: deletes }: Edit, place: string): void {
  if (!config === !deletes || (deletes && !id)) throw slip(`${place}: give config, or id with delete.`);
  const list = lists[listOf(type)] ?? [];
  if (!id) return void list.push(storedEntry(type, withoutNulls(config ?? {})));
  const found = energyEntries(lists).find((each) => each.type === type && each.id === id);
  if (!found) throw slip(`${place}: there is no ${type} ${id}. home_energy {settings: true} lists them.`);
  const at = list.indexOf(found.stored);
  if (deletes) list.splice(at, 1);
  else
    list[at] = storedEntry(type, {
      ...withoutNulls({ ...found.stored, ...config }),
      ...stillNull(found.stored, config),
    });
}

/** Home Assistant's dialog saves unset fields as null, and dropping them would only clutter the diff. */
const stillNull = (stored: Config, config: Config = {}) =>
  Object.fromEntries(Object.entries(stored).filter(([name, value]) => value === null && config[name] == null));

const only = (lists: EnergyLists, names: string[]) =>
  Object.fromEntries(names.map((name) => [name, lists[name] ?? []]));

async function draftEnergy({ edits }: z.infer<typeof EnergyChange>, sources: Sources): Promise<EnergyDraft[]> {
  requireWorking(sources, 'energy_swap');
  const before = await sources.home.operation('energy_read', {});
  const after = structuredClone(before);
  for (const [at, each] of edits.entries()) edit(after, each, `edits[${at}]`);
  const names = Object.keys(after).filter((name) => !isDeepStrictEqual(before[name], after[name]));
  return [{ address: ['energy'], step: { store: 'energy', before: only(before, names), after: only(after, names) } }];
}

/** Home Assistant fills in defaults. An entry that nobody edited keeps its form. */
async function checked({ step }: EnergyDraft, { home }: Sources): Promise<EnergyStep | undefined> {
  const valid = await home.operation('energy_check', { lists: step.after });
  const after = Object.fromEntries(
    Object.entries(step.after).map(([name, entries]) => {
      const isOld = (entry: unknown) => step.before[name]?.some((old) => isDeepStrictEqual(old, entry));
      return [name, entries.map((entry, at) => (isOld(entry) ? entry : (valid[name]?.[at] ?? entry)))];
    }),
  );
  return isDeepStrictEqual(step.before, after) ? undefined : { ...step, after };
}

/** Only what differs, so that one device among fifty is easy to judge. */
function shown(lists: EnergyLists, other: EnergyLists): Config | null {
  const others = energyEntries(other);
  const differing = energyEntries(lists).filter((each) => !others.some((same) => isDeepStrictEqual(same, each)));
  if (differing.length === 0) return null;
  const byType = Map.groupBy(differing, ({ type }) => type);
  const fieldsOf = ({ stored: { type, ...fields } }: { stored: Config }) => withoutNulls(fields);
  return Object.fromEntries([...byType].map(([type, entries]) => [type, entries.map(fieldsOf)]));
}

export const energyKind: Kind<EnergyStep, EnergyDraft> = {
  store: 'energy',
  asked: asked(EnergyChange, draftEnergy),
  check: (drafts, sources) => Promise.all(drafts.map((draft) => checked(draft, sources).catch(asAnswer))),
  describe: ({ before, after }) => ({
    kind: 'setting',
    title: 'Edit the energy settings',
    address: ['energy'],
    file: null,
    line: null,
    before: shown(before, after) ?? '',
    after: shown(after, before) ?? '',
  }),
  async examine({ before, after }, { home }) {
    const [old, fresh] = await Promise.all([energyIssues(home, before), energyIssues(home, after)]);
    const meters = new Set(energyEntries(before).map(({ id }) => id));
    const kept = energyEntries(after);
    const orphans = kept.filter(
      ({ stored: { included_in_stat: parent } }) => meters.has(String(parent)) && !kept.some(({ id }) => id === parent),
    );
    return {
      warnings: [
        ...fresh.filter((issue) => !old.includes(issue)),
        ...orphans.map(({ id, stored }) => `${id} still counts as part of ${stored.included_in_stat}, which goes.`),
      ],
    };
  },
  turned: (step) => ({ ...step, before: step.after, after: step.before }),

  async compare(steps, _expected, { home }) {
    const now = await home.operation('energy_read', {});
    const holds = (side: EnergyLists) => isDeepStrictEqual(only(now, Object.keys(side)), side);
    return steps.map(({ before, after }) => (holds(before) ? 'before' : holds(after) ? 'after' : 'changed'));
  },
  async overwrite(step, standing, { home }) {
    if (standing !== 'changed') return undefined;
    return { ...step, before: only(await home.operation('energy_read', {}), Object.keys(step.after)) };
  },
  async apply(moves, { home }) {
    for (const { step, to } of moves) {
      await home.operation('energy_swap', { from: step[to === 'after' ? 'before' : 'after'], to: step[to] });
    }
  },
};
