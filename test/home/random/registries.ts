// Random housekeeping, and the registries as Home Assistant lists them.
import type { Dice } from '../../faults/dice.ts';
import { addFickle } from '../../stack/fickle.ts';
import type { homeForFile } from '../../stack/fixture.ts';

type Home = Pick<Awaited<ReturnType<typeof homeForFile>>, 'ws' | 'ha'>;
type Row = Record<string, unknown>;

/** Sets the home up. The function that it returns gives the changes of the first batch, and then of the second. */
export async function randomHousekeeping(dice: Dice, home: Home, tag: string) {
  const { ws } = home;
  const four = (kind: string, more: () => Row) =>
    Promise.all(
      [0, 1, 2, 3].map(async (at) => {
        const made = await ws({ type: `config/${kind}_registry/create`, name: `${tag} ${kind} ${at}`, ...more() });
        return String(made[`${kind}_id`]);
      }),
    );
  const floors = await four('floor', () => ({ level: dice.below(3), aliases: [`${tag} up ${dice.below(99)}`] }));
  const labels = await four('label', () => ({ color: 'teal' }));
  const categories = await four('category', () => ({ scope: 'helpers' }));
  const someLabels = () => dice.shuffled(labels).slice(dice.below(4));
  const areas = await four('area', () => ({
    floor_id: dice.pick(floors),
    labels: someLabels(),
    picture: '/local/a.png',
  }));
  const things = await addFickle(home, `${tag}fickle`, 8, 4);
  const helpers: string[] = [];
  for (const at of [0, 1, 2, 3]) {
    helpers.push(`counter.${(await ws({ type: 'counter/create', name: `${tag}tidy${at}` })).id}`);
  }
  for (const { device_id } of things) {
    await ws({ type: 'config/device_registry/update', device_id, area_id: dice.pick(areas), labels: someLabels() });
  }
  for (const entity_id of [...helpers, ...things.map(({ entity_id }) => entity_id)]) {
    const placed = { area_id: dice.pick([...areas, null]), labels: someLabels() };
    const aliases = dice.pick([[], [null, 'Old'], ['Old', null], ['Old']]);
    const grouped = helpers.includes(entity_id) && { categories: { helpers: dice.pick(categories) } };
    await ws({ type: 'config/entity_registry/update', entity_id, aliases, ...placed, ...grouped });
  }

  const standing = Object.entries({ floor: floors, label: labels, category: categories, area: areas });
  let round = 0;
  return (): object[] => {
    const fresh = `${tag} fresh ${round}`;
    const changes = standing.flatMap(([kind, ids]) => {
      const common = { kind, ...(kind === 'category' && { scope: 'helpers' }) };
      const [ref, survivor] = [ids.pop(), ids[0]];
      const settings = {
        floor: { level: 7 + round, aliases: [fresh] },
        label: { color: '#112233', description: fresh },
        area: { floor: dice.pick([floors[0], fresh, null]), aliases: [fresh, 'Ä'], labels: [fresh] },
      }[kind];
      return [
        { ...common, ref, ...dice.pick([{ delete: true }, { merge_into: survivor }]) },
        { ...common, ref: survivor, name: `${tag} renamed ${round}`, icon: 'mdi:star', ...settings },
        ...(dice.below(2) ? [{ ...common, name: fresh, icon: 'mdi:new-box' }] : []),
      ];
    });
    const somewhere = (ids: string[]) => dice.pick([ids[0], `${tag} renamed ${round}`, fresh]);
    const placed = () => ({ area: somewhere(areas), labels: [somewhere(labels)] });
    const [alive, orphan, orphanedDevice] = [things[round], things[4 + round], things[6 + round]];
    const voice = { aliases: [fresh], exposed_to_assist: true, exposed_to_google: true, hidden: dice.below(2) === 0 };
    const all = [
      ...changes,
      { kind: 'entity', entity_id: helpers[round], ...voice, category: somewhere(categories), ...placed() },
      { kind: 'device', device_id: alive?.device_id, ...placed() },
      { kind: 'entity', entity_id: orphan?.entity_id, delete: true },
      { kind: 'device', device_id: dice.pick([orphan, orphanedDevice])?.device_id, delete: true },
    ];
    round++;
    return dice.shuffled(all);
  };
}

/** Every field but the times. With `isExact`, also when each was made, which a redo of a creation does not keep. */
export async function registriesIn({ ws }: Home, isWanted: (text: string) => boolean, isExact = false) {
  const steady = ({ modified_at, created_at, ...row }: Row): Row => ({
    ...row,
    ...(isExact && { created_at }),
    labels: new Set(row.labels as string[]),
    ...(!row.entity_id && { aliases: new Set(row.aliases as string[]) }),
  });
  const list = async (kind: string, more: Row = {}) =>
    (await ws<Row[]>({ type: `config/${kind}_registry/list`, ...more })).filter((row) => isWanted(JSON.stringify(row)));
  const entity_ids = (await list('entity')).map(({ entity_id }) => entity_id);
  const entities = Object.values<Row>(await ws({ type: 'config/entity_registry/get_entries', entity_ids }));
  const { exposed_entities } = await ws({ type: 'homeassistant/expose_entity/list' });
  // Not being exposed may be stored, or be the default.
  const exposure = ({ options, ...row }: Row) => ({
    ...row,
    options: Object.entries(options as Row).filter(([name]) => !/^(?:conversation|cloud\.)/.test(name)),
    exposed: exposed_entities[String(row.entity_id)] ?? {},
  });
  const byId = (rows: Row[]) => Object.fromEntries(rows.map((row) => [row.id, steady(row)]));
  return {
    floors: (await list('floor')).map(steady),
    areas: (await list('area')).map(steady),
    labels: (await list('label')).map(steady),
    categories: (await list('category', { scope: 'helpers' })).map(steady),
    devices: byId(await list('device')),
    entities: byId(entities.map(exposure)),
  };
}
