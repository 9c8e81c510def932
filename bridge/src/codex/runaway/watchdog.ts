import { constants } from 'node:os';
import type { Problem } from '../../contract/common.ts';
import type { ItemContent } from '../../contract/items.ts';
import type { Log } from '../../contract/log.ts';
import type { Refusal } from '../../contract/refusal.ts';
import { WATCH_MS } from '../../sandbox/limits.ts';
import { killOrphanedSandboxes } from '../../sandbox/orphans.ts';
import type { CodexRuntime } from '../runtime.ts';
import { DiskGauge, MemoryGauge, suspectsAmong } from './gauges.ts';
import { hasLiveScript, type Job, Jobs } from './jobs.ts';
import type { Breach, CommandLimits } from './limits.ts';

/** How many looks a script gets to end by itself after the last turn has. */
const LAST_LOOKS = 12;
/** Codex answers before the launchers that it kills are gone, and until then their sandboxes are no orphans. */
const ORPHAN_LOOKS_MS = [1000, 10_000];
const EXIT_FILE_TOO_LARGE = 128 + constants.signals.SIGXFSZ;

/** A chat's running turn. */
export interface WatchedTurn {
  /** Tells its commands from those of other chats. */
  scratch: string;
  writes: boolean;
  /** Tells the person and the model. */
  tell(problem: Problem): void;
  fail(refusal: Refusal): void;
}

interface Parts {
  runtime: CodexRuntime;
  limits: CommandLimits;
  log: Log;
}

/** What is kept from one look to the next. */
interface Watch {
  timer: NodeJS.Timeout;
  jobs: Jobs;
  memory: MemoryGauge;
  stopped: Set<number>;
  idleLooks: number;
}

const belongsTo = (turn: WatchedTurn) => (job: Job) => job.profile.includes(JSON.stringify(turn.scratch));

/** Stops a command or script that passes a limit. It has a timer only while Codex is at work. */
export class Watchdog {
  readonly #parts: Parts;
  /** Those in a turn, Assist's and the guardian's too: any of them can run a script. */
  readonly #threads = new Set<string>();
  readonly #turns = new Set<WatchedTurn>();
  /** Whose commands or patches began or ended since the last look, which may never have seen them. */
  readonly #acted = new Set<WatchedTurn>();
  #watch: Watch | undefined;
  /** There while a chat's turn runs, since nothing else can write. */
  #disk: DiskGauge | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.runtime.on('notification', ({ method, params }) => {
      if (method === 'turn/completed' || method === 'thread/closed') this.#threads.delete(params.threadId);
      if (method !== 'turn/started') return;
      this.#threads.add(params.threadId);
      this.#watch ??= this.#begin();
      this.#watch.idleLooks = 0;
    });
    parts.runtime.on('gone', () => this.#rest());
  }

  /** Until `end`, the turn hears of what is stopped. Pass `observe` each of its items. */
  follow(turn: WatchedTurn) {
    this.#disk ??= new DiskGauge(this.#parts.limits);
    this.#turns.add(turn);
    let ranCommand = false;
    return {
      observe: (_source: string, content: ItemContent) => {
        if (content.kind === 'command' || content.kind === 'file_change') this.#acted.add(turn);
        ranCommand ||= content.kind === 'command';
        // The kernel has stopped it already.
        if (content.kind === 'command' && content.exit_code === EXIT_FILE_TOO_LARGE) {
          turn.tell(this.#parts.limits.problemOf('file_size', 'command'));
        }
      },
      /** A turn that was stopped may have been starting a command that it never reported. */
      end: (wasStopped: boolean) => {
        this.#turns.delete(turn);
        if (this.#turns.size === 0) this.#disk = undefined;
        if (!ranCommand && !wasStopped) return;
        for (const ms of ORPHAN_LOOKS_MS) setTimeout(() => this.#endOrphans(turn), ms).unref();
      },
    };
  }

  #endOrphans({ scratch }: WatchedTurn): void {
    try {
      killOrphanedSandboxes([scratch]);
    } catch (err) {
      this.#parts.log.error({ err }, 'What a turn left running could not be looked for');
    }
  }

  #begin(): Watch {
    const { runtime, limits, log } = this.#parts;
    const look = () => {
      try {
        if (this.#watch) this.#look(this.#watch);
      } catch (err) {
        // What cannot be watched does not run.
        log.error({ err }, 'Commands could not be watched, so Codex is restarted');
        runtime.kill();
      }
    };
    return {
      jobs: new Jobs(runtime.connection.pid),
      memory: new MemoryGauge(limits.memoryBytes),
      stopped: new Set(),
      idleLooks: 0,
      timer: setInterval(look, WATCH_MS).unref(),
    };
  }

  #rest(): void {
    clearInterval(this.#watch?.timer);
    this.#watch = undefined;
    this.#threads.clear();
    this.#acted.clear();
  }

  #look(watch: Watch): void {
    const seen = watch.jobs.look();
    watch.stopped = watch.stopped.intersection(new Set(seen.map(({ pid }) => pid)));
    const running = () => seen.filter(({ pid }) => !watch.stopped.has(pid));

    for (const job of running()) if (job.tasks > this.#parts.limits.tasks) this.#stop(watch, job, 'tasks');
    const hog = watch.memory.check(running());
    if (hog) this.#stop(watch, hog.job, hog.breach);
    if (this.#disk?.isFilling()) this.#failWriters(running());
    this.#acted.clear();
    if (this.#threads.size > 0) return;

    // Codex lets a script outlive its turn, and can end one only by unloading its thread.
    const leftOver = running().find(hasLiveScript);
    if (leftOver && ++watch.idleLooks < LAST_LOOKS) return;
    leftOver?.stop();
    this.#rest();
  }

  #stop(watch: Watch, job: Job, breach: Breach): void {
    const problem = this.#parts.limits.problemOf(breach, job.kind);
    watch.stopped.add(job.pid);
    // First, so that the model has the reason by the time that it sees the failure.
    for (const turn of this.#turns) if (job.kind === 'script' || belongsTo(turn)(job)) turn.tell(problem);
    job.stop();
    this.#parts.log.warn({ code: problem.code }, problem.message);
  }

  /** Ends the whole turn, or its next command would carry on where this one stopped. */
  #failWriters(jobs: Job[]): void {
    const writers = [...this.#turns].flatMap((turn) => {
      const commands = jobs.filter(belongsTo(turn));
      const acted = this.#acted.has(turn);
      const busy = acted || commands.some((each) => each.busy);
      return turn.writes && (acted || commands.length > 0) ? [{ turn, commands, busy }] : [];
    });
    for (const { turn, commands } of suspectsAmong(writers)) {
      const refusal = this.#parts.limits.diskRefusal();
      for (const command of commands) command.stop();
      turn.fail(refusal);
      this.#parts.log.warn({ code: refusal.code }, refusal.message);
    }
  }
}
