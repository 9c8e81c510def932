import { randomBytes } from 'node:crypto';
import { CoolDowns, refuseLoop } from '../account/loops.ts';
import type { Audit } from '../audit/audit.ts';
import type { Terms } from '../chats/turn/turns.ts';
import type { Checkpoints } from '../chats/undo/checkpoints.ts';
import type { Actor } from '../contract/actor.ts';
import type { Log } from '../contract/log.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Schedule, ScheduleRun } from '../contract/schedules.ts';
import type { ActionCaller, ActionResult, ActionRun } from '../contract/unattended.ts';
import { unlessMissing } from '../files/confined.ts';
import { removeEntry } from '../files/write.ts';
import type { BackupGuard } from '../store/backup-guard.ts';
import type { UnattendedRuns } from '../unattended/runs.ts';
import type { Uploads } from '../workspaces/uploads.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import { checkCaps, LONGEST_WINDOW_MS, MINUTE_MS } from './caps.ts';
import { responseSchemaOf } from './response-schema.ts';
import { Results } from './results.ts';
import { type Run, Runs } from './runs.ts';
import { projectFor, type TargetParts } from './targets.ts';

/** A busy camera must not fill the list of chats, or the disk. */
const KEPT_RUNS = 200;

/** Schedules are on the same floor, so they are passed in. */
export interface ScheduleControl {
  readonly areAllPaused: boolean;
  get(id: string): Schedule;
  runNow(id: string, actor: Actor): Promise<ScheduleRun>;
  pause(id: string, actor: Actor): Schedule | Promise<Schedule>;
  resumeOwnPause(id: string, actor: Actor): Schedule | Promise<Schedule>;
}

interface Parts extends TargetParts {
  audit: Audit;
  backups: BackupGuard;
  checkpoints: Checkpoints;
  log: Log;
  schedules: ScheduleControl;
  unattended: UnattendedRuns;
  uploads: Uploads;
  workspaces: Workspaces;
}

/** Unattended even when an administrator presses the button, so that trying an action shows what it will do. */
const actorOf = ({ user_id, name }: ActionCaller): Actor => ({ id: user_id, name, attended: false });
const attachmentsFolderOf = ({ id }: Run) => `attachments/run-${id}`;

/** Runs Codex for Home Assistant's automations and scripts. */
export class Actions {
  readonly results: Results;
  readonly #parts: Parts;
  readonly #runs: Runs;
  readonly #coolDowns = new CoolDowns();
  #starting = 0;
  #tidying = Promise.resolve();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#runs = new Runs(parts.db);
    this.results = new Results(parts.unattended.outcomes, this.#runs);
  }

  /** Call once the queue has ended the turns that a crash left open. */
  start(): void {
    for (const run of this.#runs.open()) this.#limitTime(run);
  }

  /** Queues the turn. A refusal leaves no chat, file or upload behind. */
  async run(request: ActionRun): Promise<ActionResult> {
    try {
      return this.results.of(await this.#admit(request));
    } finally {
      await Promise.allSettled(request.uploads.map((id) => this.#parts.uploads.cancel(id)));
    }
  }

  /** It counts towards the caps. A pause holds it back, unless someone paused just this schedule. */
  async runSchedule(id: string, caller: ActionCaller): Promise<ActionResult> {
    const { schedules } = this.#parts;
    const { paused } = schedules.get(id);
    if (schedules.areAllPaused) {
      throw new Refusal(
        409,
        'schedule_paused',
        'All schedules are paused. Choose Resume all in the Codex panel first.',
      );
    }
    if (paused && paused !== 'person') {
      throw new Refusal(409, 'schedule_paused', 'This schedule is on hold. Resume it in the Codex panel first.');
    }
    this.#reserve({ caller, time_limit_minutes: 0 });
    const { turn_id, problem } = await schedules.runNow(id, actorOf(caller));
    if (turn_id) return this.results.of(turn_id);
    throw new Refusal(409, problem?.code ?? 'not_started', problem?.message ?? 'The schedule did not start.');
  }

  /** A turn that has ended already is left as it is. */
  async stop(turnId: string, caller: ActionCaller): Promise<ActionResult> {
    const { chat_id, ended_at } = this.#parts.unattended.outcomes.row(turnId);
    if (!ended_at) {
      this.#parts.audit.note({ actor: actorOf(caller), chat_id, action: 'turn.stop', subject: turnId });
      await this.#parts.unattended.stop(turnId);
    }
    return this.results.of(turnId);
  }

  async #admit(request: ActionRun): Promise<string> {
    const { audit, unattended } = this.#parts;
    const { caller, response_schema: schema } = request;
    const actor = actorOf(caller);
    const structure = schema && responseSchemaOf(schema);
    const terms: Terms = {
      origin: { kind: 'action', id: caller.entity_id ?? undefined },
      ...(request.read_only && { mode: 'read' }),
      ...(structure?.strict && { outputSchema: structure.strict }),
    };
    const text = [request.prompt, structure?.instructions].filter(Boolean).join('\n\n');
    const projectId = projectFor(this.#parts, request);

    const run = this.#reserve(request);
    this.#starting++;
    try {
      const turnId = await unattended.start({
        text,
        actor,
        terms,
        chat: () => request.chat || { settings: { project_id: projectId }, made: (id) => (run.own_chat_id = id) },
        attach: (chatId) => this.#attach(run, chatId, request.uploads),
        confirm: (chat_id) => audit.record({ actor, chat_id, action: 'action.run', subject: run.caller }),
        queued: (turn_id) => this.#runs.save({ ...run, turn_id }),
      });
      this.#limitTime({ ...run, turn_id: turnId });
      return turnId;
    } catch (error) {
      await this.#discard(() => [run]);
      throw error;
    } finally {
      this.#starting--;
    }
  }

  /** Checks and counts in one tick, so that calls which arrive together cannot all slip under a cap. */
  #reserve({
    caller,
    response_schema,
    time_limit_minutes,
  }: Pick<ActionRun, 'caller' | 'response_schema' | 'time_limit_minutes'>): Run {
    const now = Date.now();
    const run: Run = {
      id: randomBytes(6).toString('hex'),
      turn_id: null,
      caller: caller.entity_id ?? 'direct call',
      caused_by_codex: Number(caller.caused_by_codex),
      own_chat_id: null,
      attached_in: null,
      response_schema: response_schema ? JSON.stringify(response_schema) : null,
      created_at: now,
      deadline: now + Math.round(time_limit_minutes * MINUTE_MS),
      timed_out: 0,
    };
    refuseLoop(caller.rounds);
    const unfinished = this.#starting + this.#runs.open().length;
    checkCaps(run, this.#runs.since(now - LONGEST_WINDOW_MS), unfinished, this.#coolDowns);
    this.#runs.save(run);
    this.#tidying = this.#tidying.then(() => this.#discard(() => this.#runs.beyondNewest(KEPT_RUNS)));
    return run;
  }

  async #attach(run: Run, chatId: string, uploadIds: string[]): Promise<string[]> {
    const { chats, checkpoints, uploads, workspaces } = this.#parts;
    if (uploadIds.length === 0) return [];
    run.attached_in = chats.row(chatId).folder;
    const workspace = workspaces.open(run.attached_in);
    return checkpoints.byHand(chatId, async () => {
      const paths: string[] = [];
      for (const upload_id of uploadIds) {
        paths.push(await uploads.place(workspace, { upload_id, folder: attachmentsFolderOf(run) }));
      }
      return paths;
    });
  }

  #limitTime(run: Run): void {
    const reached = () => this.#runs.save({ ...run, timed_out: 1 });
    if (run.turn_id) this.#parts.unattended.timeLimits.set(run.turn_id, run.deadline - Date.now(), reached);
  }

  /** Removes runs with their chats and attachments, sparing a chat that someone has taken up. Never rejects. */
  async #discard(runs: () => Run[]): Promise<void> {
    const { backups, unattended, workspaces, log } = this.#parts;
    try {
      for (const run of runs()) {
        this.#runs.forget(run);
        if (run.own_chat_id && (await unattended.ownChats.discard(run.own_chat_id)) === 'kept') continue;
        if (!run.attached_in) continue;
        const workspace = workspaces.open(run.attached_in);
        await backups.removing(() => removeEntry(workspace, attachmentsFolderOf(run)).catch(unlessMissing));
      }
    } catch (err) {
      log.warn({ err }, 'What an old run left behind could not be removed');
    }
  }
}
