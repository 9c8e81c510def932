// Codex's part of the App's image. It is written when the image is built, and belongs to root.
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type GeneratedFile, shimFiles } from '../sandbox/shim.ts';
import { requireRootOnly } from '../sandbox/start-record.ts';
import { APP } from '../settings/paths.ts';
import { builtInSkillFiles } from './built-in-skills.ts';
import { requirementsToml } from './configuration.ts';

/** The requirements name the gate's address, so in the App it is fixed. */
export const APP_GATE_PORT = 8767;

export function imageFiles(): GeneratedFile[] {
  const requirements = requirementsToml({ packageFolder: APP.codex, gateOrigin: `http://127.0.0.1:${APP_GATE_PORT}` });
  return [
    { path: APP.requirements, content: requirements },
    ...shimFiles(APP.shim, APP.bubblewrap, APP.clearances),
    ...builtInSkillFiles(),
  ];
}

export function writeImageFiles(): void {
  for (const { path, content, executable } of imageFiles()) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o755 });
    writeFileSync(path, content);
    chmodSync(path, executable ? 0o755 : 0o644);
  }
}

/** Throws unless what confines Codex is what this version writes, and only root can change it. */
export function proveImage(): void {
  const files = imageFiles();
  for (const file of [...files.map(({ path }) => path), APP.bubblewrap, join(APP.codex, 'bin/codex')]) {
    for (let path = file; path !== '/'; path = dirname(path)) requireRootOnly(path);
  }
  for (const { path, content } of files) {
    if (!readFileSync(path).equals(Buffer.from(content))) throw new Error(`${path} is not this version's own.`);
  }
}
