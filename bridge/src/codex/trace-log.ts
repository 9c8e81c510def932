import { join } from 'node:path';
import { Database } from '../store/database.ts';

/**
 * Codex stores a trace row for every delta, which wears an SD card, and has no setting against it.
 * Call this once Codex has made its databases. Its history is in the others, and is kept.
 */
export function discardTraceLog(codexHome: string): void {
  const db = new Database(join(codexHome, 'logs_2.sqlite'));
  try {
    db.exec('CREATE TRIGGER IF NOT EXISTS discard BEFORE INSERT ON logs BEGIN SELECT RAISE(IGNORE); END');
  } finally {
    db.close();
  }
}
