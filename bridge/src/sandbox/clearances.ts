// An empty file for each call that the gate has cleared, in a folder that no command can reach. The shim looks for it,
// so a Codex that skips its hook can run no command, and can neither read nor change a file.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** For a call that Codex then drops without a word, such as a patch that does not apply. */
const LIFETIME_MS = 5 * 60_000;
const ACTING = ['command', 'patch'] as const;
const KINDS = [...ACTING, 'read'] as const;
export type ClearanceKind = (typeof KINDS)[number];

const fileOf = (folder: string, kind: ClearanceKind, callId: string) =>
  join(folder, `${kind}-${callId.replaceAll('/', '_')}`);

export function recordClearance(folder: string, kind: ClearanceKind, callId: string): void {
  writeFileSync(fileOf(folder, kind, callId), '', { mode: 0o600 });
  setTimeout(() => endClearance(folder, callId), LIFETIME_MS).unref();
}

export const isCleared = (folder: string, callId: string) =>
  ACTING.some((kind) => existsSync(fileOf(folder, kind, callId)));

export function endClearance(folder: string, callId: string): void {
  try {
    for (const kind of KINDS) rmSync(fileOf(folder, kind, callId), { force: true });
  } catch {
    // The folder is emptied before Codex next starts.
  }
}
