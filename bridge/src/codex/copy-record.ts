import { randomUUID } from 'node:crypto';
import { open, rm, writeFile } from 'node:fs/promises';

/**
 * Copies Codex's record of a thread under a new id, and gives that id. Codex's own `thread/fork` only points at the
 * original, which then cannot be deleted, and keeps even the messages that came after the fork.
 */
export async function copyRecord(path: string, threadId: string): Promise<string> {
  const id = randomUUID();
  const copy = path.replace(threadId, id);
  await using source = await open(path);
  async function* lines() {
    // Not by lines as Node knows them, which also end at U+2028 inside a message.
    let rest = '';
    for await (const chunk of source.createReadStream({ encoding: 'utf8' })) {
      const end = chunk.lastIndexOf('\n') + 1;
      if (end > 0) yield (rest + chunk.slice(0, end)).replaceAll(threadId, id);
      rest = end > 0 ? chunk.slice(end) : rest + chunk;
    }
  }
  try {
    await writeFile(copy, lines(), { flag: 'wx', mode: 0o600, flush: true });
  } catch (error) {
    await rm(copy, { force: true });
    throw error;
  }
  return id;
}
