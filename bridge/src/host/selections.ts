import type { Audit } from '../audit/audit.ts';
import type { Actor } from '../contract/actor.ts';
import type { HostSelection, HostUser, NewHostSelection } from '../contract/host.ts';
import { Refusal } from '../contract/refusal.ts';
import { hasPerson, type TurnContext } from '../gate/turn-context.ts';
import type { HostAccess } from './access.ts';
import { hostRefusal } from './refusals.ts';
import type { HostStore, StoredSelection } from './store.ts';

/** A chat or a schedule as it is now. */
export interface Subject {
  name: string;
  /** What consent to it rests on. */
  mark: string;
  revision?: number;
  /** False for a turn that waited in the queue while it, or what it came from, was edited. */
  covers(turn: TurnContext): boolean;
}

interface Parts {
  store: HostStore;
  access: HostAccess;
  audit: Audit;
  /** Throws a `Refusal` when there is none. */
  subjectOf(user: HostUser): Subject;
}

const chatIdOf = ({ kind, id }: HostUser) => (kind === 'chat' ? id : null);

/** Whose selection counts. An action, Assist and a schedule get nothing from the chat that they run in. */
function userOf(turn: TurnContext): HostUser | undefined {
  if (turn.origin.kind === 'schedule') return turn.origin;
  return hasPerson(turn) ? { kind: 'chat', id: turn.chatId } : undefined;
}

/** The chats and schedules for which host access was chosen. */
export class HostSelections {
  readonly #parts: Parts;
  /** A turn that began without host access does not gain it, and none carries on under a later consent. */
  readonly #admitted = new Map<TurnContext, StoredSelection>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list(): HostSelection[] {
    this.reconcile();
    return this.#parts.store.selections().map((selection) => this.#present(selection));
  }

  select(choice: NewHostSelection, actor: Actor): HostSelection {
    const { store, access, audit, subjectOf } = this.#parts;
    const { kind, id } = choice;
    const { name, mark, revision } = subjectOf(choice);
    if (!access.grant) throw access.refusal;
    if (choice.kind === 'schedule' && choice.revision !== revision) {
      throw new Refusal(409, 'revision_conflict', 'This schedule has changed since you opened it. Open it again.');
    }
    const asks = choice.kind === 'chat' ? choice.asks : 'risky';
    const subject = kind === 'chat' ? `chat, asking ${asks}` : `${name}, unattended`;
    audit.record({ actor, chat_id: chatIdOf(choice), action: 'host.select', subject });
    const selection = { kind, id, grant_id: access.grant.id, mark, asks };
    store.select(selection);
    return this.#present(selection);
  }

  deselect(user: HostUser, actor: Actor): void {
    this.#parts.store.deselect(user);
    this.#parts.audit.note({ actor, chat_id: chatIdOf(user), action: 'host.deselect', subject: user.kind });
  }

  /** Forgets those whose chat or schedule is gone, and ends for good those whose chat or schedule has changed. */
  reconcile(): void {
    const { store, audit, subjectOf } = this.#parts;
    for (const selection of store.selections()) {
      try {
        const { name, mark } = subjectOf(selection);
        if (selection.mark === null || selection.mark === mark) continue;
        store.select({ ...selection, mark: null });
        const { kind } = selection;
        const subject = kind === 'chat' ? kind : name;
        audit.note({
          actor: 'bridge',
          chat_id: chatIdOf(selection),
          action: 'host.lapse',
          subject,
          outcome: `${kind}_changed`,
        });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        store.deselect(selection);
      }
    }
  }

  /** Work that was meant for the host does not start without it. */
  async admit(turn: TurnContext): Promise<void> {
    const user = userOf(turn);
    const { store, access, subjectOf } = this.#parts;
    const selection = user && store.selection(user);
    if (!selection) return;
    turn.signal.throwIfAborted();
    this.#admitted.set(turn, selection);
    turn.signal.addEventListener('abort', () => {
      this.#admitted.delete(turn);
      store.announce();
    });
    this.require(turn);
    if (!subjectOf(selection).covers(turn)) throw hostRefusal('other_work');
    await access.require();
    store.announce();
  }

  isAdmitted(turn: TurnContext): boolean {
    return this.#admitted.has(turn);
  }

  /** The turn's selection, if it may run a command at this moment. */
  require(turn: TurnContext): StoredSelection {
    const began = this.#admitted.get(turn);
    const selection = began && this.#parts.store.selection(began);
    if (!selection) throw hostRefusal('not_selected');
    const refusal = this.#refusalOf(selection);
    if (refusal) throw refusal;
    if (selection.grant_id !== began.grant_id || selection.mark !== began.mark) throw hostRefusal('other_work');
    return selection;
  }

  #refusalOf(selection: StoredSelection): Refusal | undefined {
    const { access, subjectOf } = this.#parts;
    if (access.refusal) return access.refusal;
    if (selection.grant_id !== access.grant?.id) return hostRefusal('selection_lapsed');
    return selection.mark === subjectOf(selection).mark ? undefined : hostRefusal(`${selection.kind}_changed`);
  }

  #present(selection: StoredSelection): HostSelection {
    const { name } = this.#parts.subjectOf(selection);
    const problem = this.#refusalOf(selection)?.problem ?? null;
    const [turn] = [...this.#admitted].find(([, { id }]) => id === selection.id && !problem) ?? [];
    return { ...selection, name, running_in: turn?.chatId ?? null, problem };
  }
}
