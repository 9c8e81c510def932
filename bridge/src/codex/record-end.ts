// Where Codex's record of a thread ends. Its API answers from an index, which can be ahead of what the model will get.
import { open } from 'node:fs/promises';

const CHUNK_BYTES = 64 * 1024;

export interface RecordEnd {
  turnId: string;
  /** How many of that turn's prompts and answers are there. */
  messages: number;
}

interface Entry {
  type?: string;
  payload?: { type?: string; role?: string; turn_id?: string; item?: { type?: string } };
}

/** Leaves out what follows the last line feed, which is a write that was cut short. */
async function* linesFromEnd(path: string): AsyncGenerator<string> {
  await using file = await open(path);
  let parts: Buffer[] | undefined;
  for (let end = (await file.stat()).size; end > 0; end -= CHUNK_BYTES) {
    const size = Math.min(end, CHUNK_BYTES);
    let { buffer } = await file.read(Buffer.alloc(size), 0, size, end - size);
    for (let at = buffer.lastIndexOf('\n'); at >= 0; at = buffer.lastIndexOf('\n')) {
      if (parts) yield Buffer.concat([buffer.subarray(at + 1), ...parts]).toString();
      parts = [];
      buffer = buffer.subarray(0, at);
    }
    parts?.unshift(buffer);
  }
}

function entryOf(line: string): Entry {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {}; // Codex skips it too.
  }
}

/** The last of these turns that the record holds anything of. */
export async function recordEnd(path: string, turnIds: Set<string>): Promise<RecordEnd | undefined> {
  let messages = 0;
  for await (const line of linesFromEnd(path)) {
    const { type, payload: { type: event, role, turn_id: turnId = '', item } = {} } = entryOf(line);
    if (type === 'response_item' && role === 'assistant') messages++;
    if (type !== 'event_msg') continue;
    if (event === 'item_completed' && item?.type === 'UserMessage') messages++;
    if (turnIds.has(turnId)) {
      if (event === 'task_complete' || event === 'turn_aborted') return { turnId, messages: Infinity };
      if (event === 'task_started') return { turnId, messages };
    }
    if (event === 'task_started') messages = 0;
  }
  return undefined;
}
