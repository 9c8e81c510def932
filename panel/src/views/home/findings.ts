import { mdiAlertCircleOutline, mdiBatteryAlertVariantOutline, mdiLanDisconnect, mdiLinkVariantOff } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { fetched } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { whileShown } from '../../components/while-shown.ts';
import { createChat, startTurn, updateChat } from '../../data/chats.ts';
import type { Finding, NewChat } from '../../data/contract.ts';
import { fetchFindings, fetchHome, ignoreFinding } from '../../data/home.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { mayChangeFindings } from './finding-causes.ts';

const SHOWN = 3;
const COMPARE_STATES_MS = 3000;
/** For what no state shows: a dashboard that was edited, or a device that has now been away for a day. */
const OLDEST_MS = 60_000;
const ICONS = {
  broken_reference: mdiLinkVariantOff,
  never_works: mdiAlertCircleOutline,
  failing_automation: mdiAlertCircleOutline,
  unavailable_device: mdiLanDisconnect,
  low_battery: mdiBatteryAlertVariantOutline,
};

/** What is wrong in the home, shown in an empty chat. */
@customElement('cb-findings')
class Findings extends LitElement {
  @property({ attribute: false }) session!: Session;
  /** The mode and model that are chosen beside the message field. */
  @property({ attribute: false }) choices!: () => NewChat;
  @state() private showAll = false;
  readonly #acting = new Action(this);
  #asked = { at: 0, states: {} };
  readonly #home = fetched(
    this,
    async () => {
      const { api, hass } = this.session;
      this.#asked = { at: Date.now(), states: hass().states };
      const { connected, access } = await fetchHome(api);
      const isOff = connected && access === 'off';
      return { isOff, findings: connected && !isOff ? await fetchFindings(api) : [] };
    },
    'home.changed',
    'home_change.changed',
    'finding.ignored',
  );

  constructor() {
    super();
    watch(this, () => [this.session.capabilities, this.session.feed]);
    whileShown(this, COMPARE_STATES_MS, () => this.#mayBeStale && this.#home.load());
  }

  get #mayBeStale(): boolean {
    const { at, states } = this.#asked;
    if (this.#home.value?.isOff || this.#home.isLoading) return false;
    return Date.now() - at > OLDEST_MS || mayChangeFindings(states, this.session.hass().states);
  }

  override render() {
    const { value, problem } = this.#home;
    const failure = problem
      ? html`<p class="note muted">${t('findings.failed', { reason: problem.message })}</p>`
      : nothing;
    if (value?.isOff)
      return html`<p class="note muted">${t('home.off')} <a href=${paths.integration}>${t('home.turn_on')}</a></p>`;
    if (!value?.findings.length) return failure;
    const shown = this.showAll ? value.findings : value.findings.slice(0, SHOWN);
    const count = value.findings.length - shown.length;
    const showAll = () => {
      this.showAll = true;
    };
    return html`<section class="card" aria-labelledby="title">
      <h3 id="title">${t('findings.title')}</h3>
      ${failure} ${problemCallout(this.#acting.problem)}
      <ul class="rows">
        ${repeat(
          shown,
          ({ id }) => id,
          (finding) => this.#row(finding),
        )}
      </ul>
      ${count ? html`<button class="button quiet" @click=${showAll}>${t('findings.more', { count })}</button>` : nothing}
    </section>`;
  }

  #row({ id, kind, title, detail, prompt }: Finding) {
    const { busy } = this.#acting;
    const ignore = () => this.#acting.run(() => ignoreFinding(this.session.api, id).then(() => this.#home.load()));
    return html`<li class="row">
      ${icon(ICONS[kind])}
      <div class="grow" dir="auto">${title}<small>${detail}</small></div>
      <div class="actions" role="group" aria-label=${title}>
        <button class="button quiet" ?disabled=${busy} @click=${ignore}>${t('findings.ignore')}</button>
        <button class="button" ?disabled=${busy || !this.session.can('chat')} @click=${() => this.#fix(title, prompt)}>${t('findings.fix')}</button>
      </div>
    </li>`;
  }

  /** If the prompt is refused, it waits in the new chat's message field, where sending it again shows why. */
  #fix(title: string, text: string): void {
    const { api, drafts } = this.session;
    this.#acting.run(async () => {
      const { id } = await createChat(api, this.choices());
      // If that cannot be a title, the prompt gives the chat one.
      await updateChat(api, id, { title }).catch(() => {});
      try {
        await startTurn(api, id, { text });
      } catch {
        drafts.write(id, text);
      }
      if (this.isConnected) navigate(paths.chat(id));
    });
  }

  static override styles = [
    base,
    cardStyles,
    css`
      :host { display: contents; }
      .card { gap: 8px; width: 100%; max-width: 680px; margin-top: 12px; text-align: start; }
      h3 { font-size: 14px; }
      .row { flex-wrap: wrap; gap: 4px 12px; }
      .row > .icon { color: var(--cb-warning); }
      .grow { flex-basis: 220px; }
      .actions { gap: 4px; margin-inline-start: auto; }
      .quiet { border-color: transparent; color: var(--cb-muted); }
      .note { max-width: 420px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-findings': Findings;
  }
}
