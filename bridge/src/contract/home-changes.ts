import * as z from 'zod';
import { Id, Problem, Timestamp } from './common.ts';
import { ChangeDigest } from './home-digest.ts';
import { Replay } from './home-insight.ts';
import { ChangeRehearsal } from './home-rehearsal.ts';

/** One thing in the home that a change touches. */
export const ChangedItem = z.object({
  kind: z.enum([
    'automation',
    'script',
    'scene',
    'template',
    'helper',
    'dashboard',
    'entity',
    'file',
    'setting',
    'call',
  ]),
  /** Such as "Edit the automation “Hall light”". */
  title: z.string(),
  /** Within the configuration folder. Null for what Home Assistant stores itself. */
  file: z.string().nullable(),
  line: z.number().nullable(),
  /** Unified hunks. */
  diff: z.string(),
  /** What it would later do on its own that deserves a second look, as sentences. */
  sensitive: z.array(z.string()),
  /** Unknown entities and actions, and references that the change cannot reach, as sentences. */
  warnings: z.array(z.string()),
  /** The addresses beyond Home Assistant that it would dial. */
  addresses: z.array(z.string()).optional(),
  /** What Undo cannot bring back, as a sentence. */
  irreversible: z.string().optional(),
  /** It takes effect only once Home Assistant has restarted. */
  restart: z.boolean().optional(),
  /** The places of the items that it cannot do without. Where this is missing, nothing can be left out. */
  needs: z.array(z.number()).optional(),
  /** For an automation. The change's `rehearsal` says more. */
  replay: Replay.nullable(),
  /** How many of the change's `views` belong to it. */
  views: z.number().optional(),
});
export type ChangedItem = z.infer<typeof ChangedItem>;

/** What became of an item of the kind `call`. */
export const CallOutcome = z.object({
  /** Its place in the change's `items`. */
  item: z.number(),
  /** `unknown` was sent, but its end was not seen. */
  state: z.enum(['waiting', 'running', 'ran', 'failed', 'unknown', 'not_run']),
  message: z.string().nullable(),
});
export type CallOutcome = z.infer<typeof CallOutcome>;

/** A row of the list. A proposal is a change that is `pending`; its inbox entry has the kind `home_change`. */
export const HomeChangeSummary = z.object({
  id: Id,
  chat_id: Id,
  turn_id: Id,
  /** The model's words. The titles and diffs are the Bridge's. */
  summary: z.string(),
  /** `failed` was rolled back. `stale` was never begun, since something that it touches had changed. */
  status: z.enum(['pending', 'applying', 'applied', 'undoing', 'undone', 'denied', 'expired', 'stale', 'failed']),
  /** Why it is `failed` or `stale`, why the last Undo or redo did not work, or what it could not keep. */
  problem: Problem.nullable(),
  titles: z.array(z.string()),
  created_at: Timestamp,
  expires_at: Timestamp,
  decided_at: Timestamp.nullable(),
  decided_by: z.string().nullable(),
  /** In the order in which they run. Their items come last, and are not in the digest. */
  calls: z.array(CallOutcome).optional(),
  /** The places of the items that the person left out. */
  left_out: z.array(z.number()).optional(),
  /** Approval resumes the chat. `next` is the model's words, and `hindrance` says why the chat was not resumed. */
  carry_on: z.object({ next: z.string(), hindrance: z.string().nullable() }).optional(),
  /** It was denied with a message to its chat. */
  answered: z.boolean().optional(),
});
export type HomeChangeSummary = z.infer<typeof HomeChangeSummary>;

/** Decide it with `POST /v1/approvals/:id`, then read it again for the outcome. */
export const HomeChange = HomeChangeSummary.extend({
  /** Of the old and new content. */
  hash: z.string(),
  items: z.array(ChangedItem),
});
export type HomeChange = z.infer<typeof HomeChange>;

export const DigestedChange = HomeChange.extend({
  digest: ChangeDigest,
  /** Null if it had nothing to rehearse, or was proposed before there were rehearsals, or edits were left out. */
  rehearsal: ChangeRehearsal.nullable(),
});
export type DigestedChange = z.infer<typeof DigestedChange>;

/** How an applied change has fared, read from Home Assistant now. */
export const HomeChangeOutcome = z.object({
  /** The titles of the items that were edited since. */
  edited: z.array(z.string()),
  /** One for each automation or script that the change left in place. */
  runs: z.array(
    z.object({
      name: z.string(),
      entity_id: z.string().nullable(),
      /** Of the latest run since the change. `stopped` means by a condition. */
      state: z.enum(['ran', 'failed', 'stopped', 'not_triggered']),
      at: z.string().nullable(),
      error: z.string().nullable(),
    }),
  ),
  /** True while the change, or its Undo, waits for a restart of Home Assistant. */
  restart: z.boolean().optional(),
});
export type HomeChangeOutcome = z.infer<typeof HomeChangeOutcome>;

/** For Undo and for redo. Without a choice, later edits refuse either with `edited_since`. */
export const HomeUndo = z.strictObject({
  /** `keep` moves only the other items. `discard` overwrites those edits too. */
  later_edits: z.enum(['keep', 'discard']).optional(),
  /** Of the preview that was shown. If anything else would happen now, the answer is `approval_mismatch`. */
  hash: z.string().max(100).optional(),
});
export type HomeUndo = z.infer<typeof HomeUndo>;

export const HomeReversalQuery = HomeUndo.omit({ hash: true });
export type HomeReversalQuery = z.infer<typeof HomeReversalQuery>;

/** What an Undo or a redo would do now. Without a choice, it is what `keep` would do. */
export const HomeReversal = z.object({
  hash: z.string(),
  /** Reviewed as a proposal's are. */
  items: z.array(ChangedItem),
  digest: ChangeDigest,
  /** The titles of the change's items that were edited since. */
  edited: z.array(z.string()),
  /** The titles of the calls that an Undo does not take back, or that a redo does not run. */
  calls: z.array(z.string()),
});
export type HomeReversal = z.infer<typeof HomeReversal>;
