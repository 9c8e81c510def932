import type { EndReason, WorkerKind } from './kind.ts';

/** Cuts a worker's output into messages. Each call takes a chunk, and gives the limit that it broke, if any. */
export function messageReader({ limits, channel }: WorkerKind, deliver: (message: string) => void) {
  let parts: Buffer[] = [];
  let partBytes = 0;
  let bytes = 0;
  let count = 0;
  return (chunk: Buffer): EndReason | undefined => {
    bytes += chunk.length;
    if (bytes > limits.outputBytes) return 'output';
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(channel.separator, start);
      const part = chunk.subarray(start, end < 0 ? undefined : end);
      parts.push(part);
      partBytes += part.length;
      if (partBytes > limits.messageBytes) return 'message_size';
      if (end < 0) break;
      if (++count > limits.messages) return 'output';
      const message = Buffer.concat(parts).toString();
      parts = [];
      partBytes = 0;
      start = end + 1;
      try {
        if (message.trim()) deliver(message);
      } catch {
        return 'bad_message';
      }
    }
    return undefined;
  };
}
