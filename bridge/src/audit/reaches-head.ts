import { statSync } from 'node:fs';
import type { Database } from '../store/database.ts';
import { Segments } from './chain.ts';
import { readHead } from './head.ts';

/** A hot backup may have copied the log before entries that the database already counts. */
export function reachesHead(data: string, db: Database): boolean {
  const { segment, size } = readHead(db);
  return (statSync(new Segments(data).pathOf(segment), { throwIfNoEntry: false })?.size ?? 0) >= size;
}
