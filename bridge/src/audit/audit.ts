import type { Actor } from '../contract/actor.ts';
import type { AuditEntry } from '../contract/security.ts';
import type { AuditAction } from './actions.ts';

export interface AuditEvent extends Partial<Pick<AuditEntry, 'chat_id' | 'verdict' | 'outcome'>> {
  actor: Actor | 'bridge';
  action: AuditAction;
  subject: string;
}

export interface Audit {
  /** Throws when the log cannot be written. Call it before the action, which then does not happen. */
  record(event: AuditEvent): void;
  /** Never throws. For what must always work (Stop, Deny, Revoke) and for what has happened already. */
  note(event: AuditEvent): void;
}
