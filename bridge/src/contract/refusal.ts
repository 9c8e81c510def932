import type { Problem } from './common.ts';

/** An expected failure. Its code and message are safe to show, and `status` is its HTTP status. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
    this.code = code;
  }

  get problem(): Problem {
    return { code: this.code, message: this.message };
  }
}

/** Makes refusals by code, from a table of each one's status and message. */
export function refusalsFrom<Code extends string>(table: Record<Code, [status: number, message: string]>) {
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

export const problemOf = (error: unknown): Problem => (error instanceof Refusal ? error.problem : INTERNAL_PROBLEM);
