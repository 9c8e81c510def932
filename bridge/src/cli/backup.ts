import { statSync } from 'node:fs';
import * as z from 'zod';
import { discardSnapshot, takeSnapshot } from '../store/snapshot.ts';
import { StateFiles } from '../store/state-files.ts';
import { parseFlags, usageError } from './flags.ts';

const BackupFlags = z.object({ data: z.string('name the folder for private state').min(1) });

/** What runs before and after the data folder of a running Bridge is copied. */
export function backup([step, ...args]: string[]): void {
  if (step !== 'begin' && step !== 'end') throw usageError('backup takes begin or end.');
  const { data } = parseFlags(args, BackupFlags);
  const owner = statSync(data);
  // The Supervisor runs hooks as root, whose files the Bridge could not use.
  if (process.getuid?.() === 0 && owner.uid !== 0) {
    process.setgid?.(owner.gid);
    process.setuid?.(owner.uid);
  }
  process.umask(0o077);
  (step === 'begin' ? takeSnapshot : discardSnapshot)(new StateFiles(data));
}
