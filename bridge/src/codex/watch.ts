import { Refusal } from '../contract/refusal.ts';
import { endClearance, isCleared } from '../sandbox/clearances.ts';
import type { Paths } from '../settings/paths.ts';
import type { CodexSetting } from './configuration.ts';
import type { Connection } from './connection.ts';
import { policyVersion, verifySavedPolicy } from './policy.ts';
import type { Notification, v2 } from './protocol.ts';
import { verifyConfiguration } from './verify.ts';

const LOOK_MS = 2000;
/** On a full disk Codex uses a policy that it could not save, so it is also asked now and then. */
const ASK_MS = 60_000;

const gateSkipped = () =>
  new Refusal(503, 'gate_skipped', 'Codex began a command or a file change without asking the Bridge, and was ended.');

/** Reading on in a running command's output starts nothing. */
const needsClearance = (item: v2.ThreadItem) =>
  item.type === 'fileChange' || (item.type === 'commandExecution' && item.source !== 'unifiedExecInteraction');

/** Watches a Codex that has passed its proof, and calls `refuse` once it can no longer be trusted to ask the gate. */
export class Watch {
  readonly #codex: Connection;
  readonly #paths: Paths;
  readonly #setting: CodexSetting;
  readonly #refuse: (error: unknown) => void;
  #policy: string | undefined;
  #checking: Promise<unknown> | undefined;

  constructor(codex: Connection, paths: Paths, setting: CodexSetting, refuse: (error: unknown) => void) {
    this.#codex = codex;
    this.#paths = paths;
    this.#setting = setting;
    this.#refuse = refuse;
    const timers = [
      setInterval(() => this.look(), LOOK_MS).unref(),
      setInterval(() => this.#policy && this.#check(), ASK_MS).unref(),
    ];
    void codex.closed.then(() => timers.forEach(clearInterval));
  }

  receive({ method, params }: Notification): void {
    if (method === 'account/updated' || method === 'account/login/completed') this.#check();
    else if (method === 'item/started' && needsClearance(params.item)) {
      if (!isCleared(this.#paths.clearances, params.item.id)) this.#refuse(gateSkipped());
    } else if (method === 'item/completed' && needsClearance(params.item)) {
      endClearance(this.#paths.clearances, params.item.id);
    }
  }

  /** Gives the check that is under way, if any. With no new policy, this costs one look at a file. */
  look(): Promise<unknown> | undefined {
    try {
      const version = policyVersion(this.#paths);
      if (version !== this.#policy) {
        this.#policy = version;
        verifySavedPolicy(this.#paths);
        this.#check();
      }
    } catch (error) {
      this.#refuse(error);
    }
    return this.#checking;
  }

  #check(): void {
    const check = verifyConfiguration(this.#codex, this.#paths, this.#setting).catch(this.#refuse);
    const all = Promise.all([this.#checking, check]).then(() => {
      if (this.#checking === all) this.#checking = undefined;
    });
    this.#checking = all;
  }
}
