import * as z from 'zod';
import { discardSnapshot, takeSnapshot } from '../store/snapshot.ts';
import { StateFiles } from '../store/state-files.ts';
import { parseFlags, usageError } from './flags.ts';
import { actAsOwnerOf } from './ownership.ts';

const BackupFlags = z.object({ data: z.string('name the folder for private state').min(1) });

/** What runs before and after the data folder of a running Bridge is copied. */
export function backup([step, ...args]: string[]): void {
  if (step !== 'begin' && step !== 'end') throw usageError('backup takes begin or end.');
  const { data } = parseFlags(args, BackupFlags);
  actAsOwnerOf(data);
  (step === 'begin' ? takeSnapshot : discardSnapshot)(new StateFiles(data));
}
