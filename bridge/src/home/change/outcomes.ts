import type { InboxEntry } from '../../contract/approvals.ts';
import type { HomeChangeOutcome } from '../../contract/home-changes.ts';
import type { Log } from '../../contract/log.ts';
import type { InboxSource } from '../../gate/inbox.ts';
import type { Home } from '../../link/home.ts';
import { runsOf } from '../check/runs.ts';
import { registeredEntityOf } from '../model/item-entities.ts';
import { awaitsRestart } from './kinds/file.ts';
import { kindOf } from './kinds/index.ts';
import type { Mover } from './mover.ts';
import type { Records } from './records.ts';
import { runnablesIn, type Step } from './steps.ts';
import type { HomeUndoer } from './undo.ts';

const WATCH_EVERY_MS = 2 * 60_000;
const WATCH_FOR_MS = 35 * 24 * 60 * 60_000;
const MOST_WATCHED = 50;
const STATES = { running: 'ran', ran: 'ran', skipped: 'stopped', failed: 'failed' } as const;

interface Parts {
  records: Records;
  mover: Pick<Mover, 'standings'>;
  undoer: Pick<HomeUndoer, 'standing'>;
  home: Home;
  log: Log;
}

const runnablesOf = (step: Step) => step.affects ?? runnablesIn(kindOf(step).itemOf?.(step));

/** How changes fare once they are in place. */
export class Outcomes implements InboxSource {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async of(id: string): Promise<HomeChangeOutcome> {
    const { records, undoer, home } = this.#parts;
    const { status, decided_at } = records.get(id);
    const hasMoved = status === 'applied' || status === 'undone';
    const restart = hasMoved && (await awaitsRestart(records.stepsOf(id), { home })) ? { restart: true } : {};
    if (status !== 'applied') return { edited: [], runs: [], ...restart };
    const since = new Date(decided_at ?? 0);
    const steps = await undoer.standing(id, 'after');
    const snapshot = await home.snapshot();
    const { states } = snapshot;
    const runs: HomeChangeOutcome['runs'] = [];
    for (const { kind, id: itemId, name } of steps.flatMap(({ step }) => runnablesOf(step))) {
      const entityId = itemId
        ? registeredEntityOf(kind, itemId, snapshot)
        : states.values().find((state) => state.entity_id.startsWith(kind) && state.attributes.friendly_name === name)
            ?.entity_id;
      const [run] = itemId ? await runsOf(home, kind, itemId, since) : [];
      // This is all that there is to go by when no trace was kept.
      const last = new Date(states.get(entityId ?? '')?.attributes.last_triggered ?? 0);
      const at = run?.at ?? (last >= since ? last.toISOString() : null);
      const state = at ? STATES[run?.outcome ?? 'ran'] : 'not_triggered';
      runs.push({ name, entity_id: entityId ?? null, state, at, error: run?.error ?? null });
    }
    if (runs.some(({ state }) => state === 'failed')) await this.#check(id, since);
    return { edited: steps.filter(({ state }) => state !== 'after').map(({ title }) => title), runs, ...restart };
  }

  entries(): InboxEntry[] {
    return this.#parts.records.noticed().map(({ id, summary, chat_id, created_at }) => ({
      ...{ id, chat_id, created_at },
      kind: 'home_failure',
      title: `A run failed after this change: ${summary}`,
    }));
  }

  /** Looks for first failures until the returned function is called. With no recent change it asks nothing. */
  watch(): () => void {
    const { records, home, log } = this.#parts;
    const sweep = async () => {
      if (!home.works('trace/list')) return;
      const recent = records.unnoticed(new Date(Date.now() - WATCH_FOR_MS).toISOString()).slice(-MOST_WATCHED);
      for (const { id, decided_at } of recent) {
        await this.#check(id, new Date(decided_at ?? 0)).catch((err) => log.debug({ err }, 'Runs could not be read'));
      }
    };
    const timer = setInterval(sweep, WATCH_EVERY_MS).unref();
    return () => clearInterval(timer);
  }

  async #check(id: string, since: Date): Promise<void> {
    const { records, mover, home, log } = this.#parts;
    const items = records.progressOf(id).flatMap(({ step }) => runnablesOf(step).map((item) => ({ step, item })));
    for (const { step, item } of items) {
      if (!item.id) continue;
      const hasFailed = (await runsOf(home, item.kind, item.id, since)).some(({ outcome }) => outcome === 'failed');
      // The failure of a later version is not this change's.
      if (!hasFailed || (await mover.standings([step], 'after'))[0] !== 'after') continue;
      if (!records.setNotice(id, 'shown')) return;
      const name = item.name.replace(/[^\p{L}\p{N} ,'-]/gu, ' ');
      const message = `The ${item.kind} “${name}” failed after Codex changed it. See why, or undo it, under [Changes](/codex/changes).`;
      const service_data = { notification_id: `codex_change_${id}`, title: 'A change by Codex has failed', message };
      const notice = {
        type: 'call_service',
        domain: 'persistent_notification',
        service: 'create',
        service_data,
      } as const;
      return void (await home.command(notice).catch((err) => log.warn({ err }, 'A failure was not announced')));
    }
  }
}
