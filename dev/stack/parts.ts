import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Makes `dir`, or else a temporary folder that goes when `parts` is disposed. */
export function stateFolder(parts: AsyncDisposableStack, dir?: string): string {
  if (dir) {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    return dir;
  }
  const remove = (path: string) => rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  return parts.adopt(mkdtempSync(join(tmpdir(), 'codex-bridge-stack-')), remove);
}

/** Has `parts` stop this one, before any that were started earlier. */
export function stopWith<T extends { stop(): Promise<unknown> }>(parts: AsyncDisposableStack, part: T): T {
  return parts.adopt(part, async () => void (await part.stop()));
}
