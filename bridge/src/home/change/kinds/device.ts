import * as z from 'zod';
import { type Sources, type StoredDraft, slip } from '../drafts.ts';
import { Name } from './fields.ts';
import { asked } from './kind.ts';
import { Placement, placed } from './place.ts';
import { differences, type StoredKind, settingTitle, stored } from './stored.ts';

const DeviceChange = z
  .strictObject({ kind: z.literal('device'), device_id: Name, ...Placement.shape })
  .describe('Its name, area, labels');
type DeviceChange = z.infer<typeof DeviceChange>;

async function draftDevice(change: DeviceChange, sources: Sources): Promise<StoredDraft[]> {
  const device = sources.snapshot.devices.get(change.device_id);
  if (!device) throw slip(`There is no device ${change.device_id}.`);
  const { fields, created } = placed(change, sources);
  const step = await differences('device', { id: device.id }, { name: change.name, ...fields }, sources);
  if (!step) return [];
  const title = settingTitle(`the device “${device.name_by_user ?? device.name}”`, step.after);
  return [...created, { address: ['device', device.id], title, step }];
}

export const deviceKind: StoredKind = { ...stored, store: 'device', asked: asked(DeviceChange, draftDevice) };
