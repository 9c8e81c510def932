// Random dashboards and changes to them, and the dashboards as Home Assistant tells them.
import type { Dice } from '../../faults/dice.ts';
import type { homeForFile } from '../../stack/fixture.ts';

type Home = Pick<Awaited<ReturnType<typeof homeForFile>>, 'ws'>;

/** A dashboard without content has a null `config`. */
export async function dashboardsIn({ ws }: Home) {
  const entries = await ws<{ url_path: string }[]>({ type: 'lovelace/dashboards/list' });
  const configOf = (url_path: string | null) => ws({ type: 'lovelace/config', url_path }).catch(() => null);
  const named = entries.map(async (entry) => [entry.url_path, { ...entry, config: await configOf(entry.url_path) }]);
  return {
    named: Object.fromEntries(await Promise.all(named)),
    unnamed: await configOf(null),
    default: (await ws({ type: 'frontend/get_system_data', key: 'core' })).value?.default_panel,
  };
}

/** There are so few that twins are usual. */
const card = (dice: Dice) => ({ type: 'markdown', content: `Card ${dice.below(3)}` });
const secretCard = (dice: Dice) => ({ type: 'iframe', url: `http://cam.local/?token=abcdef${dice.below(1e9)}` });

/** Views of three cards, the first plain. Gives a batch of changes to it, or to another that is new. */
async function randomDashboard(dice: Dice, { ws }: Home, url_path: string): Promise<object[]> {
  const cards = () => [card(dice), ...dice.shuffled([secretCard(dice), dice.pick([card, secretCard])(dice)])];
  const views = [
    { path: 'one', cards: cards() },
    { type: 'sections', sections: [{ cards: cards() }, { cards: cards() }] },
  ];
  const settings = { title: url_path, require_admin: dice.below(2) === 0, ...(dice.below(2) && { icon: 'mdi:star' }) };
  await ws({ type: 'lovelace/dashboards/create', url_path, ...settings });
  const isGenerated = dice.below(5) === 0;
  await ws({ type: 'lovelace/config/save', url_path, config: isGenerated ? { strategy: { type: 'map' } } : { views } });

  const board = { kind: 'dashboard', dashboard: url_path };
  const whole = { ...board, path: '', config: { views: [{ cards: [card(dice)] }] } };
  const [from, to] = dice.shuffled(['views/0/cards', 'views/1/sections/0/cards', 'views/1/sections/1/cards']);
  const wholes = [[whole], [{ ...board, path: '', delete: true }], [{ ...board, path: '', title: 'New', icon: null }]];
  const moves = [
    [{ ...board, path: `${from}/${dice.below(3)}`, move_to: `${to}/${dice.below(4)}` }],
    [
      { ...board, path: `${from}/${dice.below(2)}`, move_to: from },
      { ...board, path: `${to}/0`, delete: true },
    ],
    [{ ...board, path: 'views/1', move_to: 'views/0' }],
  ];
  return [...dice.pick(isGenerated ? wholes : [...wholes, ...moves]), { ...whole, dashboard: `${url_path}-new` }];
}

/** Makes two dashboards for each of two rounds. Gives the changes of the next round. */
export async function randomDashboards(dice: Dice, home: Home, tag: string): Promise<() => object[]> {
  const batches: object[][] = [];
  for (const number of [0, 1, 2, 3]) batches.push(await randomDashboard(dice, home, `${tag}-${number}`));
  return () => batches.splice(0, 2).flat();
}
