// Random changes to the energy settings and to integrations.
import type { Dice } from '../../faults/dice.ts';
import type { homeForFile } from '../../stack/fixture.ts';
import { addGadget } from '../../stack/gadget.ts';

type Home = Pick<Awaited<ReturnType<typeof homeForFile>>, 'ws' | 'ha'>;

/** Sets the home up. The function that it returns gives the next batch's changes, if each batch before was applied. */
export async function randomSettings(dice: Dice, { ws, ha }: Home, tag: string) {
  const meters = dice.shuffled(['a', 'b', 'c', 'd'].map((letter) => `utility:${tag}${letter}`));
  await ws({
    type: 'energy/save_prefs',
    energy_sources: [{ type: 'grid', stat_energy_from: 'utility:mains' }],
    device_consumption: meters.map((stat_consumption) => ({ stat_consumption })),
  });
  const entry_id = await addGadget(ha, `${tag}gadget`);
  let isEnabled = true;
  return (): object[] => {
    const [one, other] = dice.shuffled(meters.splice(0, 2));
    const edits = dice.shuffled([
      { type: 'device', id: one, delete: true },
      { type: 'device', id: other, config: { name: 'Renamed' } },
      { type: 'grid', id: 'utility:mains', config: { stat_cost: `${one}_cost` } },
      { type: dice.pick(['solar', 'gas', 'water']), config: { stat_energy_from: `${one}_new` } },
    ]);
    const deed = isEnabled ? dice.pick(['disable', 'disable', 'reload']) : 'enable';
    isEnabled = deed !== 'disable';
    return [
      { kind: 'energy', edits: edits.slice(dice.below(4)) },
      { kind: 'integration', entry_id, do: deed },
    ];
  };
}

export async function settingsIn({ ws }: Home) {
  const entries = await ws<Record<string, unknown>[]>({ type: 'config_entries/get', domain: 'gadget' });
  return {
    energy: await ws({ type: 'energy/get_prefs' }),
    integrations: entries.map(({ title, state, disabled_by }) => ({ title, state, disabled_by })),
  };
}
