import type { Problem } from './common.ts';
import type { ErrorCode } from './error-codes.ts';

/** An expected failure. Its code and message are safe to show, and `status` is its HTTP status. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: ErrorCode;

  constructor(status: number, code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
    this.code = code;
  }

  get problem(): Problem {
    return { code: this.code, message: this.message };
  }
}

/** Makes refusals by code, from a table of each one's status and message. */
export function refusalsFrom<Code extends ErrorCode>(table: Record<Code, [status: number, message: string]>) {
  return (code: Code): Refusal => {
    const [status, message] = table[code];
    return new Refusal(status, code, message);
  };
}

export const notFound = (what: string) => new Refusal(404, 'not_found', `There is no such ${what}.`);

export const INTERNAL_PROBLEM: Problem = {
  code: 'internal_error',
  message: 'Something went wrong in the Bridge. Its log has the details.',
};

/** SQLite's FULL, and its failure to grow the shared-memory file. */
const SQLITE_NO_SPACE = [13, 4874];
/** CORRUPT and NOTADB, in the low byte. */
const SQLITE_DAMAGE = [11, 26];

const codesOf = (error: unknown) => (error ?? {}) as { code?: string; errcode?: number };

export function isDiskFull(error: unknown): boolean {
  const { code = '', errcode = 0 } = codesOf(error);
  return ['ENOSPC', 'EDQUOT'].includes(code) || SQLITE_NO_SPACE.includes(errcode);
}

export const diskFull = () => new Refusal(507, 'disk_full', 'The disk is full. Free some space and try again.');

/** Any write can meet a full disk, and any read a damaged database. */
export function refusalOfStorage(error: unknown): Refusal | undefined {
  if (isDiskFull(error)) return diskFull();
  if (!SQLITE_DAMAGE.includes((codesOf(error).errcode ?? 0) & 0xff)) return undefined;
  return new Refusal(503, 'data_damaged', "The Bridge's database is damaged. Restore a backup.");
}

export const problemOf = (error: unknown): Problem =>
  (error instanceof Refusal ? error : refusalOfStorage(error))?.problem ?? INTERNAL_PROBLEM;
