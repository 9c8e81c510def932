import * as z from 'zod';
import type { Config } from '../../model/config.ts';
import { nameOfDevice } from '../../model/entities.ts';
import { type Draft, type Sources, slip } from '../drafts.ts';
import { Name } from './fields.ts';
import { asked } from './kind.ts';
import { Placement, PlaceNames } from './placement.ts';
import { removalDraft } from './removal.ts';
import { differences, type StoredKind, settingTitle, stored } from './stored.ts';

const DeviceChange = z
  .strictObject({
    kind: z.literal('device'),
    device_id: Name.describe('From home_search with the kind device'),
    ...Placement.shape,
    delete: z.literal(true).optional().describe('Only an orphan (home_search, only: orphaned). Its entities go too'),
  })
  .describe('Its name, area, labels, removal');
type DeviceChange = z.infer<typeof DeviceChange>;

async function draftDevice(change: DeviceChange, sources: Sources, batch: Config[]): Promise<Draft[]> {
  const { kind, device_id: id, delete: isRemoved, ...given } = change;
  const { snapshot } = sources;
  if (!snapshot.devices.has(id)) throw slip(`There is no device ${id}.`);
  const name = nameOfDevice(snapshot, id) ?? id;
  if (isRemoved) {
    if (Object.keys(given).length > 0) throw slip('Give delete with nothing else.');
    const isOfDevice = ({ entity_id }: Config) => snapshot.entities.get(String(entity_id))?.device_id === id;
    const changed = batch.find((other) => other.kind === 'entity' && !other.delete && isOfDevice(other));
    if (changed) throw slip(`${changed.entity_id} goes with this device, so it cannot be changed too.`);
    return [removalDraft({ registry: 'device', id }, name, batch)];
  }
  const names = new PlaceNames(snapshot, batch);
  const step = await differences('device', { id }, () => ({ ...given, ...names.placement(given) }), sources);
  if (!step) return [];
  const title = settingTitle(`the device “${name}”`, step.after);
  return [...names.created, { address: [kind, id], title, step: names.pinned(step) }];
}

export const deviceKind: StoredKind = { ...stored, store: 'device', asked: asked(DeviceChange, draftDevice) };
