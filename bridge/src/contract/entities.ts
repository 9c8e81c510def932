import type { Account, Usage } from './account.ts';
import type { TurnStatus } from './chats.ts';
import type { ErrorCode } from './error-codes.ts';
import type { CheckResult } from './security.ts';
import type { Health } from './system.ts';
import type { SourceKind } from './unattended.ts';

export interface ScheduleState {
  id: string;
  name: string;
  enabled: boolean;
  next_at: string | null;
  running_since: string | null;
  time_limit_minutes: number;
  revision: number;
}

/** What Home Assistant's entities show. Anyone in the house can read those, so it holds no prompt, answer or title. */
export interface EntityStates {
  health: Health['status'];
  account: Account['status'];
  running_turns: number;
  queued_turns: number;
  pending_approvals: number;
  usage: Usage['windows'];
  /** The worst result of the last checkup, or null before the first. */
  security: CheckResult['status'] | null;
  /** The ids of the checks that did not pass. */
  findings: string[];
  schedules: ScheduleState[];
}

/** The Bridge sends these on the link unasked: the states at once and at each change, and each turn's end. */
export type EntityMessage =
  | { type: 'entity_states'; states: EntityStates }
  | {
      type: 'turn_finished';
      status: TurnStatus;
      turn_id: string;
      chat_id: string;
      source: SourceKind;
      schedule_id: string | null;
      error_code: ErrorCode | null;
    };
