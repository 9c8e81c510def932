import { mdiDownload } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { AuditEntry, Page } from '../../data/contract.ts';
import { download } from '../../data/download.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { textQuery } from '../../data/text-query.ts';
import { isStringKey, t } from '../../strings/index.ts';
import { chatLink } from '../inbox/chat-link.ts';

const TYPING_PAUSE_MS = 250;
const MAX_SEARCH_LENGTH = 200;
const ACTIONS = ['tool', 'approval', 'grant', 'settings'] as const;
const TONES = { allow: '', ask: '', approve: 'good', deny: 'bad', block: 'bad' };
const VERDICTS = Object.keys(TONES) as (keyof typeof TONES)[];

@customElement('cb-audit-log')
class AuditLog extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #log = fetched(this, () => this.#page());
  readonly #working = new Action(this);
  readonly #filters = new URLSearchParams();
  #typing: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    super();
    watch(this, () => [this.session.chats]);
  }

  override render() {
    const { session } = this;
    const save = () => this.#working.queue(() => download(session.hass(), 'audit/export'));
    const chats = session.chats.items.map(({ id, title }) => [id, title || t('chat.untitled')]);
    return html`<section class="card">
      <div class="row">
        <h2 class="grow">${t('audit.title')}</h2>
        <button class="button" @click=${save}>${icon(mdiDownload)}${t('audit.export')}</button>
      </div>
      <div class="filters" @input=${this.#filtered}>
        <input class="field" type="search" name="q" maxlength=${MAX_SEARCH_LENGTH} aria-label=${t('audit.search')} placeholder=${t('audit.search')}>
        ${this.#filter(
          'action',
          ACTIONS.map((action) => [action, t(`audit.action.${action}`)]),
        )}
        ${this.#filter(
          'verdict',
          VERDICTS.map((verdict) => [verdict, t(`audit.verdict.${verdict}`)]),
        )}
        ${this.#filter('chat_id', chats.sort())}
      </div>
      ${whenLoaded(
        this.#log,
        (page) => html`<ul class="rows">
            ${page.items.length ? page.items.map((entry) => this.#row(entry)) : html`<li>${t('audit.empty')}</li>`}
          </ul>
          ${page.next_cursor && html`<button class="button" ?disabled=${this.#working.busy} @click=${() => this.#more(page)}>${t('audit.more')}</button>`}`,
      )}
      ${problemCallout(this.#working.problem)}
    </section>`;
  }

  #filter(name: 'action' | 'verdict' | 'chat_id', options: string[][]) {
    return html`<select class="field" name=${name} aria-label=${t(`audit.${name}`)}>
      <option value="">${t(`audit.${name}.any`)}</option>
      ${options.map(([value, label]) => html`<option value=${value} .selected=${this.#filters.get(name) === value}>${label}</option>`)}
    </select>`;
  }

  #row({ at, actor, chat_id, action, subject, verdict, outcome }: AuditEntry) {
    const { session } = this;
    const event = `audit.event.${action}`;
    const facts = [formatDateTime(at, session.hass()), actor, outcome].filter(Boolean).join(' · ');
    return html`<li class="row">
      <div class="grow">
        <h3 title=${action}>${isStringKey(event) ? t(event) : action}</h3>
        <p class="exact">${revealed(subject)}</p>
        <small>${revealed(facts)}${chat_id && html` · ${chatLink(session, chat_id)}`}</small>
      </div>
      ${verdict ? html`<span class="tag ${TONES[verdict]}">${t(`audit.verdict.${verdict}`)}</span>` : nothing}
    </li>`;
  }

  #filtered(event: Event): void {
    const { name, value } = event.target as HTMLInputElement;
    if (value.trim()) this.#filters.set(name, value.trim());
    else this.#filters.delete(name);
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.#log.load(), name === 'q' ? TYPING_PAUSE_MS : 0);
  }

  #page(cursor?: string | null): Promise<Page<AuditEntry>> {
    const query = new URLSearchParams(this.#filters);
    if (cursor) query.set('cursor', cursor);
    const words = query.get('q');
    query.delete('q');
    return this.session.api.get(`audit?${query}${words ? `&${textQuery('q', words)}` : ''}`);
  }

  #more(shown: Page<AuditEntry>): void {
    const filters = String(this.#filters);
    this.#working.run(async () => {
      const older = await this.#page(shown.next_cursor);
      const isCurrent = this.#log.value === shown && filters === String(this.#filters);
      if (isCurrent) this.#log.set({ ...older, items: [...shown.items, ...older.items] });
    });
  }

  static override styles = [
    base,
    cardStyles,
    exactTextStyles,
    css`
      h3 { font-size: inherit; }
      .filters { display: flex; flex-wrap: wrap; gap: 8px; }
      .filters select { flex: 1 1 130px; min-width: 0; text-overflow: ellipsis; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-audit-log': AuditLog;
  }
}
