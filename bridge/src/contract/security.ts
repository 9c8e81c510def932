import * as z from 'zod';
import { Id, PageQuery, Timestamp } from './common.ts';

export const ExplainRequest = z.union([z.strictObject({ command: z.string() }), z.strictObject({ text: z.string() })]);

export const Explanation = z.object({ verdict: z.enum(['allow', 'ask', 'block']), reasons: z.array(z.string()) });
export type Explanation = z.infer<typeof Explanation>;

export const AuditEntry = z.object({
  seq: z.number(),
  at: Timestamp,
  /** A person's name or id, `token`, or `bridge`. */
  actor: z.string(),
  chat_id: Id.nullable(),
  /** `tool.call`, `tool.result`, `approval`, `grant.add`, `grant.revoke`, `settings.change`, … */
  action: z.string(),
  /** What was acted on; never a secret. */
  subject: z.string(),
  verdict: z.enum(['allow', 'ask', 'block', 'approve', 'deny']).nullable(),
  outcome: z.string().nullable(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export const AuditQuery = PageQuery.extend({
  chat_id: Id.optional(),
  /** A prefix, so that `grant` finds both of its actions. */
  action: z.string().max(100).optional(),
  verdict: AuditEntry.shape.verdict.unwrap().optional(),
  q: z.string().max(200).optional(),
});
export type AuditQuery = z.infer<typeof AuditQuery>;

export const CheckResult = z.object({
  id: z.string(),
  title: z.string(),
  status: z.enum(['pass', 'warn', 'fail']),
  /** What was found, and what to do about it. */
  message: z.string(),
  fixable: z.boolean(),
  /** Damage to the audit log, which only `POST /v1/audit/acknowledge` ends. */
  acknowledgeable: z.boolean().optional(),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const CheckupReport = z.object({ at: Timestamp, checks: z.array(CheckResult) });
export type CheckupReport = z.infer<typeof CheckupReport>;

/** What the guardian and the model review have cost. */
export const GuardianCost = z.object({
  model: z.string().nullable(),
  since: Timestamp,
  requests: z.number(),
  tokens: z.number(),
});
export type GuardianCost = z.infer<typeof GuardianCost>;
