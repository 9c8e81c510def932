// What the Bridge and this service say to each other. A connection carries one request and one answer, a line each.
// The Bridge stops a command by closing its side, so a Bridge that dies stops it too.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';

export const MAX_SECONDS = 600;
export const MAX_COMMAND_LENGTH = 10_000;
const MAX_LINE_LENGTH = 1024 * 1024;
const IV_BYTES = 12;
const TAG_BYTES = 16;

export interface Machine {
  id: string;
  name: string;
}

export interface Run {
  command: string;
  seconds: number;
  /** The id of the machine that it is meant for. */
  machine: string;
}

/** Without `run`, it only asks which machine this is. */
export interface Request {
  id: string;
  sent_at: number;
  run?: Run;
}

export interface Outcome {
  ending: 'exited' | 'time_limit' | 'stopped';
  exit_code: number | null;
  output: string;
  omitted_bytes: number;
  /** False when some of what it started may still be running. */
  confirmed: boolean;
}

export type Reason = 'stale' | 'replayed' | 'invalid' | 'busy' | 'protected' | 'unidentified' | 'other_machine';

export type Answer = { refused: Reason } | { machine: Machine } | { outcome: Outcome };

/** Encrypts and authenticates. `label` is "request", or the id of the request that this answers. */
export function seal(key: Buffer, label: string, message: Request | Answer): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(label));
  const body = Buffer.concat([cipher.update(JSON.stringify(message)), cipher.final()]);
  return `${Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64')}\n`;
}

/** Throws unless the line was sealed with this key and label. */
export function unseal<Message extends Request | Answer>(key: Buffer, label: string, line: string): Message {
  const bytes = Buffer.from(line, 'base64');
  const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAAD(Buffer.from(label)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
  return JSON.parse(String(Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()])));
}

/** Gives the first line, and discards the rest. */
export function readLine(socket: Socket): Promise<string> {
  return new Promise((resolve, reject) => {
    let line = '';
    socket.setEncoding('latin1').on('data', function collect(chunk: string) {
      line += chunk;
      if (line.length > MAX_LINE_LENGTH) socket.destroy();
      if (!chunk.includes('\n')) return;
      socket.off('data', collect);
      resolve(line.slice(0, line.indexOf('\n')));
    });
    for (const event of ['end', 'close', 'error']) socket.on(event, () => reject(new Error('No line arrived')));
  });
}
