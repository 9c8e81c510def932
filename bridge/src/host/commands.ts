import type { Outcome } from '../../../codex_host_access_app/service/wire.ts';
import type { Audit } from '../audit/audit.ts';
import type { HostRevocation } from '../contract/host.ts';
import { problemOf } from '../contract/refusal.ts';
import type { TurnContext } from '../gate/turn-context.ts';
import { previewOfCommand } from '../secrets/preview.ts';
import type { HostAccess } from './access.ts';
import type { HostSelections } from './selections.ts';
import type { HostStore } from './store.ts';

const REMEMBERED = 10;

interface Parts {
  store: HostStore;
  access: HostAccess;
  selections: HostSelections;
  audit: Audit;
}

interface Running {
  turn: TurnContext;
  preview: string;
  stop: AbortController;
  outcome: Promise<Outcome | undefined>;
}

/** The commands that are running on the host. */
export class HostCommands {
  readonly #parts: Parts;
  readonly #running = new Set<Running>();
  unconfirmed: string[] = [];

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Gives no outcome when what became of it is not known. `key` is for masking: root can read it. */
  async run(command: string, seconds: number, turn: TurnContext) {
    try {
      return await this.#track(command, seconds, turn);
    } catch (error) {
      // The gate has logged it as allowed, so the log must also say that it was refused after all.
      this.#note(turn, previewOfCommand(command), problemOf(error).code);
      throw error;
    }
  }

  async #track(command: string, seconds: number, turn: TurnContext) {
    const { access, selections } = this.#parts;
    const { runOnHost } = await import('./companion.ts');
    const { offer, machine } = await access.require();
    // Nothing is awaited between this check and the tracking, so Revoke cannot fall between them.
    selections.require(turn);
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, turn.signal]);
    const outcome = runOnHost(offer, { command, seconds, machine: machine.id }, signal);
    const running = { turn, preview: previewOfCommand(command), stop, outcome };
    this.#running.add(running);
    try {
      this.#record(running, await outcome);
      return { outcome: await outcome, key: offer.key };
    } finally {
      this.#running.delete(running);
    }
  }

  /** Stops those that have lost their consent. Never rejects. */
  async stopForbidden(): Promise<HostRevocation> {
    const forbidden = [...this.#running].filter(({ turn }) => !this.#mayRun(turn));
    for (const { stop } of forbidden) stop.abort();
    // One that was refused never started.
    const ends = await Promise.all(
      forbidden.map(({ outcome }) => outcome.then((end) => end?.confirmed).catch(() => true)),
    );
    const unconfirmed = forbidden.filter((_, at) => !ends[at]).map(({ preview }) => preview);
    return { ended: forbidden.length - unconfirmed.length, unconfirmed };
  }

  #mayRun(turn: TurnContext): boolean {
    try {
      return !!this.#parts.selections.require(turn);
    } catch {
      return false;
    }
  }

  #note({ actor, chatId }: TurnContext, subject: string, outcome: string | null): void {
    this.#parts.audit.note({ actor, chat_id: chatId, action: 'host.command', subject, outcome });
  }

  #record({ turn, preview }: Running, end: Outcome | undefined): void {
    const ending = end?.ending === 'exited' ? `exit ${end.exit_code ?? 'by signal'}` : end?.ending;
    this.#note(turn, preview, end?.confirmed ? (ending ?? null) : 'unconfirmed');
    if (end?.confirmed) return;
    this.unconfirmed = [preview, ...this.unconfirmed].slice(0, REMEMBERED);
    this.#parts.store.announce();
    const message = `Some of this may still be running on the host, and restarting the machine would end it: ${preview}`;
    turn.report({ code: 'host_unconfirmed', message });
  }
}
