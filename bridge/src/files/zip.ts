import type { PassThrough, Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { openFile, openFolder } from './confined.ts';
import { walk } from './listing.ts';

const LEFT_OUT = 'Left out of this zip.txt';
const LEFT_OUT_REASON = 'These are links or special files, could not be read, or have a name that a zip cannot hold:';
/** Higher levels cost a Raspberry Pi more time than they save. */
const COMPRESSION_LEVEL = 1;

async function fill(zip: ZipFile, root: string, path: string, top: string, signal: AbortSignal): Promise<void> {
  const leftOut: string[] = [];
  zip.addEmptyDirectory(top);
  for await (const entry of walk(root, path)) {
    signal.throwIfAborted();
    const name = `${top}/${path ? entry.path.slice(path.length + 1) : entry.path}`;
    await using file = entry.type === 'file' ? await openFile(root, entry.path).catch(() => null) : null;
    if (file) {
      const { mtime, mode, size } = await file.stat();
      // A file that keeps growing must not make the zip endless.
      const content = file.createReadStream({ end: Math.max(size - 1, 0) });
      zip.addReadStream(content, name, { mtime, mode: mode & 0o100755, compressionLevel: COMPRESSION_LEVEL });
      await finished(content, { signal }).finally(() => content.destroy());
    } else if (entry.type === 'folder') {
      zip.addEmptyDirectory(name);
    } else {
      leftOut.push(JSON.stringify(name));
    }
  }
  if (leftOut.length > 0) zip.addBuffer(Buffer.from([LEFT_OUT_REASON, ...leftOut, ''].join('\n')), LEFT_OUT);
  zip.end();
}

/** Streams a folder, one file at a time, as a zip that holds it under `name`. */
export async function zipFolder(root: string, path: string, name: string): Promise<Readable> {
  // Refuses while a refusal can still be sent.
  await (await openFolder(root, path)).close();
  const zip = new ZipFile();
  const output = zip.outputStream as PassThrough;
  const reader = new AbortController();
  output.once('close', () => reader.abort());
  const fail = (error: Error) => output.destroy(error);
  zip.on('error', fail);
  // A colon here would read as a drive letter.
  fill(zip, root, path, name.replaceAll(':', '_'), reader.signal).catch(fail);
  return output;
}
