import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Problem } from '../contract/common.ts';
import { openFile } from '../files/confined.ts';
import { privateFolder } from '../files/private.ts';
import { MIB } from './quota.ts';

const MAX_IMAGE_BYTES = 20 * MIB;
/** The kinds that the model takes, by their first bytes in hexadecimal. */
const IMAGE_STARTS = {
  png: /^89504e470d0a1a0a/,
  jpg: /^ffd8ff/,
  gif: /^474946383[79]61/,
  webp: /^52494646.{8}57454250/,
};

/** The file extension of an image that the model takes, from its first 12 bytes. */
export const imageKindOf = (bytes: Buffer) =>
  Object.entries(IMAGE_STARTS).find(([, pattern]) => pattern.test(bytes.toString('hex', 0, 12)))?.[0];

/** Refuses a message at once if an attachment is not a file in the workspace. */
export async function checkAttachments(workspace: string, paths: string[]): Promise<void> {
  for (const path of paths) await (await openFile(workspace, path)).close();
}

/** A message as Codex reads it. Check all of this, since a stranger may have named a file. */
export function withAttachments(text: string, paths: string[]): string {
  // Codex would take a `$` for the start of a skill's name.
  const list = paths.map((path) => `\n- ${JSON.stringify(path).replaceAll('$', '\\u0024')}`).join('');
  return list ? `${text}\n\nAttached files, in the workspace:${list}` : text;
}

/** Hands attached files to Codex: all by name, and images as image input too. */
export class Attachments {
  readonly #copies: string;

  constructor(folder: string) {
    rmSync(folder, { recursive: true, force: true });
    this.#copies = privateFolder(folder);
  }

  /** Codex reads an image outside its sandbox and follows links, so it gets a copy that no command can reach. */
  async prepare(workspace: string, text: string, attachments: string[], warn: (problem: Problem) => void) {
    await using copies = new AsyncDisposableStack();
    const images: string[] = [];
    for (const path of attachments) {
      await using file = await openFile(workspace, path);
      const { size } = await file.stat();
      const extension = imageKindOf((await file.read(Buffer.alloc(12), 0, 12, 0)).buffer);
      if (!extension) continue;
      if (size > MAX_IMAGE_BYTES) {
        const message = `${path} is larger than ${MAX_IMAGE_BYTES / MIB} MB, so Codex got it as a file and not as a picture.`;
        warn({ code: 'image_too_large', message });
        continue;
      }
      const copy = join(this.#copies, `${randomUUID()}.${extension}`);
      copies.defer(() => rm(copy, { force: true }));
      await writeFile(copy, file.createReadStream({ start: 0, end: size - 1 }), { mode: 0o600 });
      images.push(copy);
    }
    return Object.assign(copies.move(), { input: { text: withAttachments(text, attachments), images } });
  }
}
