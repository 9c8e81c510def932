import { readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type AuditLog, ROTATION } from '../audit/audit-log.ts';
import { type Check, fail, pass, warn } from '../feature/check.ts';

const STALE_DAYS = 30;

/** Only a chat's HOME and TMPDIR are disposable. Transcripts and workspaces are never touched. */
export function staleDataCheck(scratch: string, lastUsed: (chatId: string) => string | undefined): Check {
  return {
    id: 'stale_data',
    title: 'Stale chat data',
    housekeeping: true,
    run() {
      const cutOff = new Date(Date.now() - STALE_DAYS * 86_400_000).toISOString();
      const stale = readdirSync(scratch).filter((id) => (lastUsed(id) ?? cutOff) < cutOff);
      if (stale.length === 0) return pass('No idle chat keeps temporary files.');
      return {
        ...warn(`Chats unused for ${STALE_DAYS} days that still keep temporary files: ${stale.length}.`),
        fix: () => Promise.all(stale.map((id) => rm(join(scratch, id), { recursive: true, force: true }))),
      };
    },
  };
}

export function rotationCheck(audit: AuditLog, kept = ROTATION.segments): Check {
  return {
    id: 'log_rotation',
    title: 'Log rotation',
    housekeeping: true,
    async run() {
      const files = audit.segments.list().length;
      if (files <= kept) return pass(`The audit log uses ${files} of its ${kept} files.`);
      const message = `The audit log has ${files} files, and should have at most ${kept}.`;
      // Dropping files could drop the evidence.
      if (await audit.damage()) return fail(`${message} None is dropped until its damage is acknowledged.`);
      return { ...warn(message), fix: () => audit.prune() };
    },
  };
}
