// What the App's entry point proved while it was root, kept where nothing that runs later can change it.
import { createHash, randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { VERSION } from '../settings/version.ts';
import { sandboxUnavailable } from './proof.ts';
import type { GeneratedFile } from './shim.ts';

const WRITABLE_BY_OTHERS = 0o022;

const StartRecord = z.object({
  id: z.string(),
  image: z.string(),
  /** Why each proof failed, or null where it passed. */
  failures: z.record(z.string(), z.string().nullable()),
});

/** Names one start of one image. */
export interface AppStart {
  file: string;
  id: string;
  image: string;
}

export function newStart(file: string, imageFiles: GeneratedFile[]): AppStart {
  const hash = createHash('sha256').update(VERSION);
  for (const { path, content } of imageFiles) hash.update(path).update(content);
  return { file, id: randomUUID(), image: hash.digest('hex') };
}

export function requireRootOnly(path: string): void {
  const { uid, mode } = lstatSync(path);
  if (uid !== 0 || mode & WRITABLE_BY_OTHERS) throw new Error(`users other than root can change ${path}.`);
}

/** A proof fails by throwing. The App starts all the same, so that it can say what is wrong. */
export async function recordProofs({ file, id, image }: AppStart, proofs: Record<string, () => unknown>) {
  const failures: Record<string, string | null> = {};
  for (const [name, prove] of Object.entries(proofs)) {
    try {
      await prove();
      failures[name] = null;
    } catch (error) {
      failures[name] = (error as Error).message;
    }
  }
  mkdirSync(dirname(file), { recursive: true, mode: 0o755 });
  rmSync(file, { force: true });
  writeFileSync(file, JSON.stringify({ id, image, failures }), { mode: 0o644, flag: 'wx' });
}

/** Null if root recorded that this proof passed, at this start and for this image. Otherwise, what is wrong. */
export function recordedFailure({ file, id, image }: AppStart, name: string): string | null {
  let record: z.infer<typeof StartRecord>;
  try {
    for (const path of [dirname(file), file]) requireRootOnly(path);
    record = StartRecord.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return "the record of the App's start is missing or cannot be trusted. Restart the App.";
  }
  if (record.id !== id || record.image !== image) return "the record of the App's start is stale. Restart the App.";
  const failure = record.failures[name];
  return failure === undefined ? `the ${name} proof did not run. Restart the App.` : failure;
}

export function requireProof(start: AppStart, name: string): void {
  const failure = recordedFailure(start, name);
  if (failure !== null) throw sandboxUnavailable(failure);
}
