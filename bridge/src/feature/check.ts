import type { CheckResult } from '../contract/security.ts';

export interface Finding extends Pick<CheckResult, 'status' | 'message' | 'acknowledgeable'> {
  /** Puts right what was found. */
  fix?: () => unknown;
}

/** One thing to look at. A feature contributes its own as `checks`. */
export interface Check {
  id: string;
  title: string;
  /** A check that throws has failed, and the error's message says why. */
  run(): Finding | Promise<Finding>;
  /** Too costly for the self-audit. */
  onRequestOnly?: boolean;
  /** Its fix drops only what is disposable, so the self-audit applies it unasked. */
  housekeeping?: boolean;
  /** Nobody in the house can put it right, so it never becomes a repair. */
  beyondRepair?: boolean;
}

export const pass = (message: string): Finding => ({ status: 'pass', message });
export const warn = (message: string): Finding => ({ status: 'warn', message });
export const fail = (message: string): Finding => ({ status: 'fail', message });

export async function findingOf(check: Check): Promise<Finding> {
  try {
    return await check.run();
  } catch (error) {
    return fail((error as Error).message);
  }
}

export async function resultOf(check: Check): Promise<CheckResult> {
  const { fix, ...found } = await findingOf(check);
  return { id: check.id, title: check.title, ...found, fixable: !!fix };
}

export async function reportOn(checks: Check[]) {
  return { at: new Date().toISOString(), checks: await Promise.all(checks.map(resultOf)) };
}
