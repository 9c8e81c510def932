import { mdiAlertCircle, mdiAlertOutline, mdiCheckCircleOutline } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { confirm } from '../../components/confirm.ts';
import { Action } from '../../components/element.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { cardStyles } from '../../components/page.ts';
import { radios } from '../../components/radios.ts';
import { base } from '../../components/styles.ts';
import type { CheckResult, CheckupReport, Settings } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { paths } from '../../data/routes.ts';
import { acknowledgeAudit, fetchCheckup, fetchGrants, fetchGuardianCost, fixCheck } from '../../data/security.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { consentsFor } from './consents.ts';
import { settingsFor } from './settings.ts';

const ICONS = { fail: mdiAlertCircle, warn: mdiAlertOutline, pass: mdiCheckCircleOutline };
const GUARDIAN: Settings['guardian'][] = ['all', 'unattended', 'off'];

const needingAttention = (checks: CheckResult[]) =>
  ['fail', 'warn'].flatMap((wanted) => checks.filter(({ status }) => status === wanted));

@customElement('cb-security-overview')
class Overview extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #settings = settingsFor(this);
  readonly #checkup = fetched(this, () => fetchCheckup(this.session.api), 'settings.updated', 'checkup.changed');
  readonly #grants = fetched(this, () => fetchGrants(this.session.api), 'grants.changed');
  readonly #consents = consentsFor(this);
  readonly #cost = fetched(this, () => fetchGuardianCost(this.session.api));
  readonly #checking = new Action(this);
  readonly #choosing = new Action(this);

  override render() {
    return html`<div class="stack">
      <section class="card">${whenLoaded(this.#checkup, (report) => this.#posture(report))}</section>
      ${this.#guardian()}
    </div>`;
  }

  #posture(report: CheckupReport) {
    const worst = needingAttention(report.checks)[0]?.status ?? 'pass';
    const again = () => this.#checking.run(() => this.#checkup.load());
    return html`<div class="row posture">
        <div class="mark ${worst}">${icon(ICONS[worst])}</div>
        <div class="grow"><h2>${t(`security.posture.${worst}`)}</h2><small>${t('security.checked', { time: formatDateTime(report.at, this.session.hass()) })}</small></div>
        <button class="button" ?disabled=${this.#checking.busy} @click=${again}>${t('security.check_again')}</button>
      </div>
      ${this.#facts()} ${problemCallout(this.#checking.problem)} ${this.#checks(report.checks)}`;
  }

  #facts() {
    if (!this.#settings.value) return nothing;
    const { tool_policy, guardian } = this.#settings.value;
    const preset = t(`policy.${tool_policy.profile ?? 'full'}`);
    const adjusted = tool_policy.allow.length + tool_policy.deny.length > 0;
    return html`<div class="facts">
      <a href=${paths.security('tools')}><small>${t('security.tab.tools')}</small>${adjusted ? t('policy.adjusted', { preset }) : preset}</a>
      <a href=${paths.security('allowed')}><small>${t('security.tab.allowed')}</small>${this.#grants.value ? this.#grants.value.length + this.#consents.all().length : '…'}</a>
      <div><small>${t('guardian.title')}</small>${t(`guardian.${guardian}`)}</div>
    </div>`;
  }

  #checks(checks: CheckResult[]) {
    const passed = checks.filter(({ status }) => status === 'pass');
    const list = (some: CheckResult[]) => html`<ul class="rows">${some.map((check) => this.#check(check))}</ul>`;
    return html`${passed.length < checks.length ? list(needingAttention(checks)) : nothing}
      <details><summary>${t('security.passed', { count: passed.length, total: checks.length })}</summary>${list(passed)}</details>`;
  }

  #check({ id, title, status, message, fixable, acknowledgeable }: CheckResult) {
    const fix = () => this.#checking.run(async () => this.#checkup.set(await fixCheck(this.session.api, id)));
    return html`<li class="row">
      <span class="status ${status}" role="img" aria-label=${t(`security.status.${status}`)}>${icon(ICONS[status])}</span>
      <span class="grow">${title}<small>${message}</small></span>
      ${fixable && status !== 'pass' ? html`<button class="button" ?disabled=${this.#checking.busy} @click=${fix}>${t('security.fix')}</button>` : nothing}
      ${acknowledgeable ? html`<button class="button" ?disabled=${this.#checking.busy} @click=${() => this.#acknowledge()}>${t('security.acknowledge')}</button>` : nothing}
    </li>`;
  }

  #acknowledge(): void {
    const prompt = {
      heading: t('security.acknowledge_confirm'),
      text: t('security.acknowledge_help'),
      action: t('security.acknowledge'),
    };
    this.#checking.run(async () => {
      if (await confirm(this, prompt)) this.#checkup.set(await acknowledgeAudit(this.session.api));
    });
  }

  #guardian() {
    const options = GUARDIAN.map((value) => ({
      value,
      label: t(`guardian.${value}`),
      help: t(`guardian.${value}_help`),
    }));
    const hass = this.session.hass();
    const number = new Intl.NumberFormat(hass.locale.language).format;
    return html`<section class="card">
      <div><h2>${t('guardian.title')}</h2><p class="muted">${t('guardian.help')}</p></div>
      ${whenLoaded(this.#settings, ({ guardian }) => radios(t('guardian.title'), guardian, options, (value) => this.#choose(value)))}
      ${problemCallout(this.#choosing.problem)}
      ${whenLoaded(this.#cost, ({ since, requests, tokens }) => {
        const cost = { time: formatDateTime(since, hass), requests: number(requests), tokens: number(tokens) };
        return html`<small>${t('guardian.cost', cost)}</small>`;
      })}
    </section>`;
  }

  #choose(guardian: Settings['guardian']): void {
    const prompt = { heading: t('guardian.confirm'), text: t('guardian.off_help'), action: t('guardian.turn_off') };
    this.#choosing.queue(async () => {
      if (guardian !== 'off' || (await confirm(this, prompt))) await this.#settings.change({ guardian });
    });
  }

  static override styles = [
    base,
    cardStyles,
    css`
      .pass { --tone: var(--cb-success); }
      .warn { --tone: var(--cb-warning); }
      .fail { --tone: var(--cb-error); }
      .status { display: grid; color: var(--tone); }
      .mark { flex: none; margin: 0; background: color-mix(in srgb, var(--tone) 15%, transparent); color: var(--tone); }
      .posture { flex-wrap: wrap; }
      .posture .grow { flex-basis: 180px; }
      .posture h2 { font-size: 18px; }
      .facts { display: flex; flex-wrap: wrap; gap: 8px; }
      .facts > * { flex: 1 1 130px; padding: 10px 14px; border-radius: 12px; background: var(--cb-tint); color: inherit; text-decoration: none; }
      .facts a:hover { background: var(--cb-hover); }
      summary { padding: 6px 0; color: var(--cb-link); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-security-overview': Overview;
  }
}
