import { mdiAlertOutline, mdiHomeEditOutline } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { icon, spinner } from '../../components/icon.ts';
import type { Decision, DigestedChange, HomeChange, InboxEntry } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { fetchHomeChange } from '../../data/home.ts';
import { decideApproval } from '../../data/inbox.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { WaitingCard } from '../inbox/waiting-card.ts';
import { changeReview, changeReviewStyles, decisionBar } from './change-review.ts';
import { leavingOut } from './leaving-out.ts';
import { openAtTop } from './open-at-top.ts';
import { rehearsalOf, reminderOf } from './rehearsal/rehearsal.ts';
import { viewPreview } from './view-preview/index.ts';

/** A big change can be approved before its end is in view, so its buttons say what follows. */
function gistOf({ digest, items, carry_on }: DigestedChange, leftOut: number[]): string | null {
  const calls = items.filter(({ kind }, place) => kind === 'call' && !leftOut.includes(place));
  const isSensitive = calls.some(({ sensitive }) => sensitive.length > 0);
  const sentences = [
    digest.gist,
    calls.length > 0 && (isSensitive ? t('proposed.gist.sensitive') : t('proposed.gist.calls')),
    carry_on && t('proposed.gist.carry_on'),
  ];
  return digest.gist && sentences.filter(Boolean).join(' ');
}

/** A change to the home that waits for a decision. */
@customElement('cb-proposed-change')
class ProposedChange extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) entry!: InboxEntry;
  @state() private leftOut: number[] = [];
  /** What the person would have changed, while they are writing that. */
  @state() private wish: string | undefined;
  readonly #change = fetched(this, () => fetchHomeChange(this.session.api, this.entry.id));
  readonly #deciding = new Action(this);

  constructor() {
    super();
    openAtTop(this, () => ({ chats: this.session.chats, chatId: this.entry.chat_id }));
  }

  override render() {
    return whenLoaded(this.#change, (change) => {
      const { summary, items, expires_at, digest, rehearsal, carry_on } = change;
      const { leftOut } = this;
      const isWhole = leftOut.every((place) => items[place]?.kind === 'call');
      const reminder = isWhole ? reminderOf(rehearsal) : undefined;
      const choose = (chosen: number[]) => {
        this.leftOut = chosen;
      };
      const { problem } = this.#deciding;
      const expires = html`<small>${t('proposed.expires', { time: formatDateTime(expires_at, this.session.hass()) })}</small>`;
      return html`<section class="card" aria-label=${t('proposed.heading')}>
        <header>
          ${icon(mdiHomeEditOutline)}
          <div class="grow"><h2>${t('proposed.heading')}</h2><p dir="auto">${revealed(summary)}</p></div>
        </header>
        ${changeReview({ ...change, left_out: leftOut }, [viewPreview(this.session, change), rehearsalOf(rehearsal, this.session.hass())])}
        ${leavingOut(items, leftOut, choose)}
        ${
          carry_on &&
          html`<cb-callout heading=${t('proposed.carry_on')}>${t('proposed.carry_on_help')} <q dir="auto">${revealed(carry_on.next)}</q></cb-callout>`
        }
        ${digest.gist ? expires : nothing}
        ${decisionBar(
          gistOf(change, leftOut),
          problem,
          html`${reminder && html`<p class="reminder">${icon(mdiAlertOutline)}${reminder}</p>`}
            ${digest.gist ? nothing : expires}
            ${this.wish === undefined ? this.#buttons(change) : this.#wishForm(this.wish)}`,
        )}
      </section>`;
    });
  }

  #buttons({ hash, items }: HomeChange) {
    const { busy } = this.#deciding;
    const count = items.length - this.leftOut.length;
    const approve = () => this.#decide({ decision: 'approve', hash, leave_out: this.leftOut });
    return html`<button class="button change" ?disabled=${busy} @click=${() => this.#write('', 'textarea')}>${t('proposed.change')}</button>
      <button class="button" ?disabled=${busy} @click=${() => this.#decide({ decision: 'deny' })}>${t('approval.deny')}</button>
      <button class="button primary" ?disabled=${busy || count === 0} @click=${approve}>
        ${busy ? spinner : nothing}${count < items.length ? t('proposed.approve_part', { count, total: items.length }) : t('approval.approve')}
      </button>`;
  }

  #wishForm(wish: string) {
    const { busy } = this.#deciding;
    const typed = (event: Event) => {
      this.wish = (event.target as HTMLTextAreaElement).value;
    };
    return html`<div class="wish">
        <label for="wish">${t('proposed.change_label')}</label>
        <textarea id="wish" class="field" rows="2" dir="auto" aria-describedby="help" .value=${wish} @input=${typed}></textarea>
        <small id="help">${t('proposed.change_help')}</small>
      </div>
      <button class="button" ?disabled=${busy} @click=${() => this.#write(undefined, '.change')}>${t('common.cancel')}</button>
      <button class="button primary" ?disabled=${busy || !wish.trim()} @click=${() => this.#decide({ decision: 'deny', message: wish })}>
        ${busy ? spinner : nothing}${t('proposed.change_send')}
      </button>`;
  }

  async #write(wish: string | undefined, focused: string): Promise<void> {
    this.wish = wish;
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>(focused)?.focus();
  }

  async #decide(decision: Decision): Promise<void> {
    const { api, inbox } = this.session;
    await this.#deciding.run(() => decideApproval(api, this.entry.id, decision));
    await Promise.all([inbox.load(), this.#change.load()]);
    // The card is gone by now. A chat shows the outcome in its place; an empty inbox would pass for success.
    const change = this.#change.value;
    if (location.pathname !== paths.inbox || !change) return;
    if (change.problem || change.carry_on?.hindrance) navigate(paths.changes);
    else if (change.answered) navigate(paths.chat(change.chat_id));
  }

  static override styles = [
    ...WaitingCard.styles,
    changeReviewStyles,
    css`
      :host { scroll-margin-top: 8px; }
      .reminder { display: flex; flex-basis: 100%; order: -1; gap: 6px; font-weight: 500; }
      .reminder .icon { color: var(--cb-warning); }
      .wish { display: grid; flex-basis: 100%; gap: 4px; }
      .wish label { font-weight: 500; }
      .wish textarea { resize: vertical; }
      .actions small { flex: 1; align-self: center; }
      @media (max-width: 600px) { .actions small { flex-basis: 100%; } }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-proposed-change': ProposedChange;
  }
}
