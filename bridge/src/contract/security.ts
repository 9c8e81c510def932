import * as z from 'zod';
import { Id, listOf, PageQuery, Timestamp } from './common.ts';

export const ExplainRequest = z.union([z.strictObject({ command: z.string() }), z.strictObject({ text: z.string() })]);

export const Explanation = z.object({ verdict: z.enum(['allow', 'ask', 'block']), reasons: z.array(z.string()) });
export type Explanation = z.infer<typeof Explanation>;

const AuditEntry = z.object({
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

/** An entry as the panel shows it. `chat` is the chat's present title. */
const AuditWords = z.object({
  title: z.string(),
  subject: z.string(),
  actor: z.string(),
  chat: z.string().nullable(),
  verdict: z.string().nullable(),
  outcome: z.string().nullable(),
});
export type AuditWords = z.infer<typeof AuditWords>;

const AuditRow = AuditEntry.extend({ words: AuditWords });
export type AuditRow = z.infer<typeof AuditRow>;

/** `newest` is the `seq` of the log's last entry, whatever the filter. Give it as `after` to get what came since. */
export const AuditPage = listOf(AuditRow).extend({ newest: z.number() });
export type AuditPage = z.infer<typeof AuditPage>;

const AuditKind = z.enum([
  'tool',
  'approval',
  'grant',
  'account',
  'home',
  'schedule',
  'mcp',
  'host',
  'guard',
  'chat',
  'file',
  'extension',
  'settings',
  'upkeep',
]);
export type AuditKind = z.infer<typeof AuditKind>;

export const AuditFilter = z.object({
  kind: AuditKind.optional(),
  chat_id: Id.optional(),
  /** A prefix, so that `grant` finds both of its actions. */
  action: z.string().max(100).optional(),
  verdict: AuditEntry.shape.verdict.unwrap().optional(),
  q: z.string().max(200).optional(),
});
export type AuditFilter = z.infer<typeof AuditFilter>;

export const AuditQuery = PageQuery.extend({ ...AuditFilter.shape, after: z.coerce.number().int().min(0).optional() });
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
