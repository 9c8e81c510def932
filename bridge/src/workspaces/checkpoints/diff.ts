import { isUtf8 } from 'node:buffer';
import { type StructuredPatch, structuredPatch } from 'diff';
import type { FileDiff } from '../../contract/changes.ts';
import type { Blobs } from './blobs.ts';
import type { Change, Entry } from './entry.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_EDITS = 2000;
const MAX_LINES = 5000;

type Side = { text: string } | { omitted: NonNullable<FileDiff['omitted']> };

async function sideOf(entry: Entry | null, blobs: Blobs): Promise<Side> {
  if (entry?.type === 'skipped') return { omitted: 'not_kept' };
  if (entry?.type !== 'file') return { text: entry?.type === 'link' ? `→ ${entry.target}\n` : '' };
  if (entry.size > MAX_FILE_BYTES) return { omitted: 'too_large' };
  const content = entry.hash && (await blobs.read(entry.hash));
  if (!content) return { omitted: 'not_kept' };
  return isUtf8(content) && !content.includes(0) ? { text: content.toString() } : { omitted: 'binary' };
}

const octal = (entry: Entry | null) => (entry && 'mode' in entry ? entry.mode.toString(8).padStart(3, '0') : null);

export async function diffOf({ before, after }: Change, blobs: Blobs): Promise<FileDiff> {
  const [was, is] = [octal(before), octal(after)];
  const modes = was && is && was !== is ? { before: was, after: is } : null;
  const [old, now] = await Promise.all([sideOf(before, blobs), sideOf(after, blobs)]);
  if ('omitted' in old) return { diff: '', modes, ...old };
  if ('omitted' in now) return { diff: '', modes, ...now };

  const patch = await comparison(old.text, now.text);
  const lines = patch?.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldLines && hunk.oldStart},${hunk.oldLines} +${hunk.newLines && hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  if (!lines || lines.length > MAX_LINES) return { diff: '', modes, omitted: 'too_large' };
  return { diff: lines.join('\n'), modes, omitted: null };
}

/** With a callback the library yields between rounds, so other chats keep streaming. */
const comparison = (old: string, now: string) =>
  new Promise<StructuredPatch | undefined>((callback) => {
    structuredPatch('', '', old, now, '', '', { context: 3, maxEditLength: MAX_EDITS, callback });
  });
