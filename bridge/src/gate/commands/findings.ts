import type { Explanation } from '../../contract/security.ts';

const REASONS = {
  wipe: 'It would wipe the whole system',
  format: 'It would format or overwrite a disk',
  fork_bomb: 'It would start processes without end',
  privilege: 'It would try to gain more rights',
  delete_outside: 'It would destroy data outside the workspace',
  system_change: 'It would change the system',
  remote_shell: 'It would hand control to another machine',
  hidden_code: 'It would run downloaded or encoded code that nobody has read',
  scanner: 'It would scan or listen in on the network',
  outbound: 'It would send or change something beyond this machine',
  unresolved: 'What it would do cannot be told in advance',
};
export type FindingKind = keyof typeof REASONS;

export interface Finding {
  kind: FindingKind;
  /** A program's name or fixed words. Never an argument, which could be a secret. */
  cause: string;
}

/** What each kind of finding means in one setting. */
export type VerdictTable = Record<FindingKind, 'ask' | 'block'>;

export const IN_SANDBOX: VerdictTable = {
  wipe: 'block',
  format: 'block',
  fork_bomb: 'block',
  privilege: 'block',
  delete_outside: 'block',
  system_change: 'block',
  remote_shell: 'block',
  hidden_code: 'block',
  scanner: 'ask',
  outbound: 'ask',
  unresolved: 'ask',
};

export function judge(findings: Finding[], table: VerdictTable): Explanation {
  const blocking = findings.filter(({ kind }) => table[kind] === 'block');
  const deciding = blocking.length > 0 ? blocking : findings;
  const reasons = [...new Set(deciding.map(({ kind, cause }) => `${REASONS[kind]} (${cause}).`))];
  if (blocking.length > 0) return { verdict: 'block', reasons };
  return { verdict: reasons.length > 0 ? 'ask' : 'allow', reasons };
}
