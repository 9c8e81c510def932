import { mdiDownload } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { AuditEntries, exportAudit, type Filters, isFiltered } from '../../data/audit.ts';
import type { AuditKind, AuditRow } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

const TYPING_PAUSE_MS = 250;
const MAX_SEARCH_LENGTH = 200;
const KINDS = Object.keys({
  tool: 0,
  approval: 0,
  grant: 0,
  account: 0,
  home: 0,
  schedule: 0,
  mcp: 0,
  host: 0,
  guard: 0,
  chat: 0,
  file: 0,
  extension: 0,
  settings: 0,
  upkeep: 0,
} satisfies Record<AuditKind, 0>) as AuditKind[];
const TONES = { allow: '', ask: '', approve: 'good', deny: 'bad', block: 'bad' };
const VERDICTS = Object.keys(TONES) as (keyof typeof TONES)[];

@customElement('cb-audit-log')
class AuditLog extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #log = new AuditEntries(() => this.session.api);
  readonly #working = new Action(this);
  readonly #chosen: Filters = {};
  #typing: ReturnType<typeof setTimeout> | undefined;
  #stop: (() => void) | undefined;

  constructor() {
    super();
    watch(this, () => [this.session.chats, this.#log.shown]);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#stop?.();
    this.#stop = undefined;
  }

  override willUpdate(): void {
    if (this.#stop || !this.isConnected) return;
    this.#stop = this.session.feed.listen(this.#log);
    this.#log.show({ ...this.#chosen });
  }

  /** New entries push the others down, so the screen follows them. Safari does not do that by itself. */
  override update(changed: PropertyValues): void {
    const screen = (this.getRootNode() as Partial<ShadowRoot>).host;
    const first = this.renderRoot.querySelector('li.row');
    const before = first?.getBoundingClientRect().top ?? 0;
    const isReading = screen && before < screen.getBoundingClientRect().top;
    super.update(changed);
    if (isReading && first?.isConnected) screen.scrollTop += first.getBoundingClientRect().top - before;
  }

  override render() {
    const { session } = this;

    const save = () => this.#working.queue(() => exportAudit(session.hass(), this.#chosen));
    const more = () => this.#working.run(() => this.#log.addOlder());
    const chats = session.chats.items.map(({ id, title }) => [id, title || t('chat.untitled')]);
    return html`<section class="card">
      <div class="row">
        <h2 class="grow">${t('audit.title')}</h2>
        <button class="button" @click=${save}>${icon(mdiDownload)}${t(isFiltered(this.#chosen) ? 'audit.export_matches' : 'audit.export')}</button>
      </div>
      <div class="filters" @input=${this.#filtered}>
        <input class="field" type="search" name="q" maxlength=${MAX_SEARCH_LENGTH} aria-label=${t('audit.search')} placeholder=${t('audit.search')}>
        ${this.#filter(
          'kind',
          KINDS.map((kind) => [kind, t(`audit.kind.${kind}`)]),
        )}
        ${this.#filter(
          'verdict',
          VERDICTS.map((verdict) => [verdict, t(`audit.verdict.${verdict}`)]),
        )}
        ${this.#filter('chat_id', chats.sort())}
      </div>
      ${whenLoaded(
        this.#log.shown,
        ({ items, next_cursor }) => html`<ul class="rows">
            ${repeat(
              items,
              ({ seq }) => seq,
              (entry) => this.#row(entry),
            )}
            ${items.length ? nothing : html`<li>${t('audit.empty')}</li>`}
          </ul>
          ${next_cursor && html`<button class="button" ?disabled=${this.#working.busy} @click=${more}>${t('audit.more')}</button>`}`,
      )}
      ${problemCallout(this.#working.problem)}
    </section>`;
  }

  #filter(name: 'kind' | 'verdict' | 'chat_id', options: string[][]) {
    return html`<select class="field" name=${name} aria-label=${t(`audit.${name}`)}>
      <option value="">${t(`audit.${name}.any`)}</option>
      ${options.map(([value, label]) => html`<option value=${value} .selected=${this.#chosen[name] === value}>${label}</option>`)}
    </select>`;
  }

  #row({ at, chat_id, verdict, words }: AuditRow) {
    const facts = [formatDateTime(at, this.session.hass()), words.actor, words.outcome].filter(Boolean).join(' · ');
    return html`<li class="row">
      <div class="grow">
        <h3>${words.title}</h3>
        <p class="exact">${revealed(words.subject)}</p>
        <small>${revealed(facts)}${chat_id && html` · <a href=${paths.chat(chat_id)} dir="auto">${words.chat ?? t('inbox.open_chat')}</a>`}</small>
      </div>
      ${verdict ? html`<span class="tag ${TONES[verdict]}">${words.verdict}</span>` : nothing}
    </li>`;
  }

  #filtered(event: Event): void {
    const { name, value } = event.target as HTMLInputElement;
    Object.assign(this.#chosen, { [name]: value.trim() });
    this.requestUpdate();
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.#log.show({ ...this.#chosen }), name === 'q' ? TYPING_PAUSE_MS : 0);
  }

  static override styles = [
    base,
    cardStyles,
    exactTextStyles,
    css`
      :host { overflow-anchor: none; }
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
