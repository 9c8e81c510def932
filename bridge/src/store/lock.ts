import { DatabaseSync } from 'node:sqlite';
import { Refusal } from '../contract/refusal.ts';

const SQLITE_BUSY = 5;

/** Takes a kernel file lock, which ends with the process, so a power cut cannot strand it. Returns the release. */
export function lockData(path: string): () => void {
  const lock = new DatabaseSync(path, { timeout: 1000 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
    throw new Refusal(409, 'data_in_use', 'Another Bridge is already using this data folder. Stop it first.');
  }
  return () => lock.close();
}
