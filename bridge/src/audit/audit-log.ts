import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Log } from '../contract/log.ts';
import type { Audit, AuditEvent } from './audit.ts';

export class AuditLog implements Audit {
  readonly #file: string;
  readonly #log: Log;

  constructor(folder: string, log: Log) {
    this.#file = join(folder, 'audit.jsonl');
    this.#log = log;
  }

  record(event: AuditEvent): void {
    appendFileSync(this.#file, `${JSON.stringify({ at: new Date().toISOString(), ...event })}\n`);
  }

  note(event: AuditEvent): void {
    try {
      this.record(event);
    } catch (err) {
      this.#log.error({ err }, 'The audit log cannot be written');
    }
  }
}
