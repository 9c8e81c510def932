import { mdiCheck } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { exactTextStyles } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { createChat } from '../../data/chats.ts';
import type { HostSelection, HostStatus, HostWarning } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { hasApps } from '../../data/hass.ts';
import { allowHost, fetchHostStatus, pairHost, removeHostSelection, unpairHost } from '../../data/host-access.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { selectHost } from './choose.ts';
import { Revocation, unconfirmedCallout } from './revocation.ts';

const step = (title: string, isDone: boolean, body: unknown) => html`<li class=${isDone ? 'done' : ''}>
  <h3>${title}${isDone ? html`<span role="img" aria-label=${t('host.done')}>${icon(mdiCheck)}</span>` : nothing}</h3>
  ${body}
</li>`;

const wording = ({ summary, reaches, limits }: HostWarning) => html`<cb-callout level="error" heading=${summary}>
  <ul class="reaches">${reaches.map((reach) => html`<li>${reach}</li>`)}</ul>
  <p>${limits}</p>
</cb-callout>`;

@customElement('cb-host-set-up')
class HostSetUp extends LitElement {
  @property({ attribute: false }) session!: Session;
  /** The id of the warning whose box is ticked. */
  @state() private understood = '';
  readonly #status = fetched(this, () => fetchHostStatus(this.session.api), 'host.changed');
  readonly #acting = new Action(this);
  readonly #revocation = new Revocation(this);

  constructor() {
    super();
    watch(this, () => [this.session.host, this.session.health]);
  }

  override render() {
    return html`<section class="card">
      <div><h2>${t('host.title')}</h2><p class="muted">${t('host.help')}</p></div>
      ${whenLoaded(this.#status, (status) => this.#steps(status))}
      ${problemCallout(this.#acting.problem ?? this.#revocation.problem)}
    </section>`;
  }

  #steps(status: HostStatus) {
    const { offers, paired, warning, grant, unconfirmed } = status;
    if (!paired && offers.length === 0 && !hasApps(this.session.hass()))
      return html`<cb-callout>${t('host.needs_os')}</cb-callout>${unconfirmedCallout(unconfirmed)}`;
    const isRunning = paired ? !!warning : offers.length > 0;
    return html`${grant ? this.#allowed(grant) : this.#revocation.report()} ${unconfirmedCallout(unconfirmed)}
      <ol>
        ${step(t('host.install'), isRunning, isRunning ? nothing : this.#install(status))}
        ${step(t('host.pair'), !!paired, this.#pairing(status))}
        ${step(t('host.warning'), !!grant, warning && this.#warning(warning, status))}
        ${step(t('host.choose'), false, this.#places(status))}
      </ol>`;
  }

  #allowed({ machine, created_by, created_at }: NonNullable<HostStatus['grant']>) {
    return html`<cb-callout level="error" heading=${t('host.allowed', { machine })}>
      ${[created_by, formatDateTime(created_at, this.session.hass())].filter(Boolean).join(' · ')}
      <div slot="action">${this.#revocation.button()}</div>
    </cb-callout>`;
  }

  #install({ paired, problem }: HostStatus) {
    return html`${paired ? html`<cb-callout level="warning">${problem?.message}</cb-callout>` : html`<p class="muted">${t('host.install_help')}</p>`}
      ${this.session.health.value?.installation === 'standalone' ? html`<p class="muted">${t('host.needs_reach')}</p>` : nothing}
      <div class="actions">${this.#button(t('host.check'), async () => {})}</div>`;
  }

  #pairing({ offers, paired }: HostStatus) {
    const { api } = this.session;
    const row = (slug: string, button: unknown) =>
      html`<div class="row"><code class="grow">${slug}</code>${button}</div>`;
    const unpair = () => unpairHost(api);
    if (paired) return row(paired, this.#button(t('host.unpair'), unpair));
    const pair = (slug: string) => () => pairHost(api, slug);
    return html`${offers.length > 0 ? html`<p class="muted">${t('host.pair_help')}</p>` : nothing}
      ${offers.map((slug) => row(slug, this.#button(t('host.pair_action'), pair(slug))))}`;
  }

  #warning(warning: HostWarning, { grant, problem }: HostStatus) {
    if (grant) return html`<details><summary>${t('host.read_again')}</summary>${wording(warning)}</details>`;
    const { id, machine } = warning;
    const ticked = (event: Event) => {
      this.understood = (event.target as HTMLInputElement).checked ? id : '';
    };
    const allow = async () => {
      await allowHost(this.session.api, id);
      this.understood = '';
      this.#revocation.result = undefined;
    };
    return html`${problem?.code === 'host_not_acknowledged' ? nothing : html`<p class="muted">${problem?.message}</p>`}
      ${wording(warning)}
      <label class="row">
        <input type="checkbox" .checked=${live(this.understood === id)} @change=${ticked}>
        <span class="grow">${t('host.understood', { machine })}</span>
      </label>
      <div class="actions">${this.#button(t('host.allow'), allow, this.understood !== id)}</div>`;
  }

  #places({ problem }: HostStatus) {
    const { session } = this;
    const selections = session.host.value ?? [];
    const newChat = async () => {
      const { id } = await createChat(session.api, {});
      await selectHost(session, { kind: 'chat', id, asks: 'always' });
      navigate(paths.chat(id));
    };
    return html`${problem ? nothing : html`<p class="muted">${t('host.choose_help')}</p>`}
      ${selections.length > 0 ? html`<ul class="rows">${selections.map((selection) => this.#place(selection))}</ul>` : nothing}
      ${problem ? nothing : html`<div class="actions">${this.#button(t('host.new_chat'), newChat)}</div>`}`;
  }

  #place({ kind, id, name, asks, problem }: HostSelection) {
    const { session } = this;
    const askEach = ({ target }: Event) => {
      const asks = (target as HTMLInputElement).checked ? 'always' : 'risky';
      this.#acting.run(() => selectHost(session, { kind: 'chat', id, asks }));
    };
    return html`<li class="row">
      <div class="grow">
        <a href=${paths[kind](id)} dir="auto">${name || t('chat.untitled')}</a>
        <small>${t(`host.kind.${kind}`)}${problem ? ` · ${t('host.ended')}` : ''}</small>
      </div>
      ${
        kind === 'chat' && !problem
          ? html`<label class="row"><input type="checkbox" .checked=${live(asks === 'always')} @change=${askEach}>${t('host.ask_each')}</label>`
          : nothing
      }
      ${this.#button(t('host.turn_off'), () => removeHostSelection(session.api, kind, id))}
    </li>`;
  }

  #button(label: string, act: () => Promise<unknown>, disabled = false) {
    const clicked = () => this.#acting.run(() => act().finally(() => this.#status.load()));
    return html`<button class="button" ?disabled=${disabled || this.#acting.busy} @click=${clicked}>${label}</button>`;
  }

  static override styles = [
    base,
    cardStyles,
    exactTextStyles,
    css`
      ol { margin: 0; padding: 0; list-style: none; counter-reset: step; }
      ol > li { display: grid; gap: 10px; padding: 14px 0; border-top: 1px solid var(--cb-line); counter-increment: step; }
      ol > li:last-child { padding-bottom: 0; }
      h3 { display: flex; align-items: center; gap: 10px; font-size: 15px; }
      h3::before { content: counter(step); width: 24px; border-radius: 50%; background: var(--cb-hover); font-size: 13px; line-height: 24px; text-align: center; }
      h3 span { display: grid; color: var(--cb-success); }
      .reaches { margin: 6px 0; padding-inline-start: 20px; }
      .rows > .row { flex-wrap: wrap; justify-content: end; row-gap: 0; }
      .rows .grow { flex-basis: 200px; }
      summary { padding: 4px 0 8px; color: var(--cb-link); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-host-set-up': HostSetUp;
  }
}
