import * as z from 'zod';
import { Usage } from './account.ts';
import { Message, TurnSummary } from './chats.ts';
import { Id, Problem, Timestamp } from './common.ts';

export const SourceKind = z.enum(['chat', 'schedule', 'action', 'assist', 'ai_task']);
export type SourceKind = z.infer<typeof SourceKind>;

export const SourceUsage = z.object({
  kind: SourceKind,
  /** A schedule's id, or the entity id of the automation or script that called an action. */
  id: z.string().nullable(),
  /** What that schedule, automation or script was last called. */
  name: z.string().nullable(),
  turns: z.int(),
  tokens: z.int(),
});
export type SourceUsage = z.infer<typeof SourceUsage>;

/** `GET /v1/budget`. The setting `unattended_reserve_percent` changes it. */
export const BudgetReport = z.object({
  reserve_percent: z.int(),
  /** Empty while usage cannot be read. */
  windows: Usage.shape.windows,
  /** Why unattended work is held back, or null while it may run. */
  stopped: Problem.nullable(),
  resumes_at: Timestamp.nullable(),
  /** How many days `sources` covers, today included. */
  days: z.int(),
  /** Most tokens first. */
  sources: z.array(SourceUsage),
});
export type BudgetReport = z.infer<typeof BudgetReport>;

const Reference = z.string().trim().min(1).max(200);

const ActionCaller = z.strictObject({
  /** The automation or script that made the call, if one did. */
  entity_id: Reference.nullable(),
  name: z.string().nullable(),
  user_id: Id.nullable(),
  /** Whether something that Codex did in the home set it off. */
  caused_by_codex: z.boolean(),
  /** How many recent requests to Codex led to it, each setting off the next. */
  rounds: z.int().min(0).default(0),
});
export type ActionCaller = z.infer<typeof ActionCaller>;

/** `POST /link/actions/run`, for `codex_bridge.run`. It has no field that could widen what a turn may do. */
export const ActionRun = z.strictObject({
  prompt: Message.shape.text,
  /** An id or a name. */
  project: Reference.optional(),
  chat: Id.optional(),
  /** Finished uploads. */
  uploads: z.array(Id).max(10).default([]),
  /** A JSON Schema. */
  response_schema: z.record(z.string(), z.unknown()).optional(),
  read_only: z.boolean().default(false),
  /** Counted from the call, so time in the queue is part of it. */
  time_limit_minutes: z.number().positive().max(240).default(15),
  caller: ActionCaller,
});
export type ActionRun = z.infer<typeof ActionRun>;

export const ActionCall = z.strictObject({ caller: ActionCaller });

/** What an action gives an automation. */
export const ActionResult = z.object({
  turn_id: Id,
  ...TurnSummary.pick({ chat_id: true, status: true, error: true }).shape,
  /** Codex's last message, without what it said along the way. */
  text: z.string(),
  /** The answer, checked against the response schema. Null without one. */
  data: z.unknown(),
});
export type ActionResult = z.infer<typeof ActionResult>;

/** How many seconds to wait for the turn to end before answering. */
export const ActionWait = z.strictObject({ wait: z.coerce.number().int().min(0).max(60).default(0) });
