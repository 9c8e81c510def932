import { Refusal } from '../contract/refusal.ts';
import { freeBytes } from '../files/disk.ts';
import { walk } from '../files/listing.ts';
import type { SettingsStore } from '../settings/settings.ts';

export const MIB = 1024 * 1024;

/** Says no before a write would fill a workspace or the disk. It never deletes to make room. */
export class Quota {
  readonly #settings: SettingsStore;

  constructor(settings: SettingsStore) {
    this.#settings = settings;
  }

  checkDisk(folder: string, bytes: number): void {
    const floor = this.#settings.current.min_free_disk_mib;
    if (freeBytes(folder) - bytes >= floor * MIB) return;
    const message = `This would leave less than ${floor} MB free, which Home Assistant needs. Free some space and try again.`;
    throw new Refusal(507, 'disk_low', message);
  }

  async checkWorkspace(workspace: string, bytes: number): Promise<void> {
    this.checkDisk(workspace, bytes);
    const quota = this.#settings.current.workspace_quota_mib;
    let total = bytes;
    for await (const entry of walk(workspace, '')) {
      if (total > quota * MIB) break;
      if (entry.type === 'file') total += (await entry.describe()).size;
    }
    if (total <= quota * MIB) return;
    const message = `This would take the chat's files past their limit of ${quota} MB. Delete some and try again.`;
    throw new Refusal(507, 'quota_exceeded', message);
  }
}
