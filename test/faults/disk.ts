import { appendFileSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const TMPFS = 0x01021994;
const LARGEST_BYTES = 320 * 1024 * 1024;
const BALLAST = Buffer.alloc(4 * 1024 * 1024);

/** The small file system that `script/faults` mounts for the Bridge's data and workspaces. */
export class Disk {
  readonly folder: string;
  #fills = 0;

  constructor(folder: string) {
    const { type, blocks, bsize } = statfsSync(folder);
    if (type !== TMPFS || blocks * bsize > LARGEST_BYTES) throw new Error(`${folder} is not a disk to fill.`);
    this.folder = folder;
  }

  /** Takes whatever comes free meanwhile too, as a runaway writer would. */
  async fill(ms: number): Promise<void> {
    const ballast = join(this.folder, `ballast-${this.#fills++}`);
    const take = () => {
      try {
        while (true) appendFileSync(ballast, BALLAST);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    };
    take();
    const topUp = setInterval(take, 20);
    await sleep(ms);
    clearInterval(topUp);
    rmSync(ballast, { force: true });
  }
}
