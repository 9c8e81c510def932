// The log's format: numbered files of JSON lines, each line holding its own hash and that of the line before.
import { hash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AuditEntry } from '../contract/security.ts';
import { unlessMissing } from '../files/confined.ts';

export type Link = AuditEntry & { prev: string; hash: string };

const SEAL_LENGTH = ',"hash":""}'.length + 64;

/** The hash covers the line's bytes up to its own field. */
export function seal(entry: AuditEntry, prev: string): { line: string; hash: string } {
  const body = JSON.stringify({ ...entry, prev }).slice(0, -1);
  const digest = hash('sha256', body);
  return { line: `${body},"hash":"${digest}"}\n`, hash: digest };
}

/** Gives nothing for a line that is not as it was written. */
export function unseal(line: string): Link | undefined {
  const digest = hash('sha256', line.slice(0, -SEAL_LENGTH));
  if (!line.endsWith(`,"hash":"${digest}"}`)) return undefined;
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Leaves out a last line that was torn, or is still being written. */
export const wholeLines = (text: string) => text.split('\n').slice(0, -1);

/** A file is named after its first entry and never renamed, so a backup can copy the folder at any time. */
export class Segments {
  readonly folder: string;

  constructor(data: string) {
    this.folder = join(data, 'audit');
  }

  /** Oldest first. */
  list(): number[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names
      .flatMap((name) => (/^\d{12}\.jsonl$/.test(name) ? Number.parseInt(name, 10) : []))
      .sort((a, b) => a - b);
  }

  pathOf(segment: number): string {
    return join(this.folder, `${String(segment).padStart(12, '0')}.jsonl`);
  }

  async lines(segment: number): Promise<string[]> {
    return wholeLines((await readFile(this.pathOf(segment), 'utf8').catch(unlessMissing)) ?? '');
  }
}
