import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { whenLoaded } from '../../components/fetched.ts';
import { pageStyles } from '../../components/page.ts';
import { select, selectStyles } from '../../components/select.ts';
import { base } from '../../components/styles.ts';
import type { Settings, SettingsPatch } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { settingsFor } from '../security/settings.ts';
import './phones.ts';
import './usage.ts';

const CHOICES = {
  unattended_reserve_percent: [0, 10, 25, 50, 75],
  max_parallel_turns: Array.from({ length: 16 }, (_, index) => index + 1),
  workspace_quota_mib: [256, 512, 1024, 2048, 5120, 10_240, 51_200],
  min_free_disk_mib: [256, 512, 1024, 2048, 5120],
};
type Name = keyof typeof CHOICES;

@customElement('cb-settings')
class SettingsScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #settings = settingsFor(this);
  readonly #saving = new Action(this);

  override render() {
    return html`<div class="page stack">
      ${problemCallout(this.#saving.problem)} ${whenLoaded(this.#settings, (settings) => this.#cards(settings))}
    </div>`;
  }

  #cards(settings: Settings) {
    const { session } = this;
    const [reserve, ...limits] = (Object.keys(CHOICES) as Name[]).map((name) => this.#row(name, settings[name]));
    const choosePhones = (phones: string[]) => this.#change({ phones });
    return html`<cb-phones .session=${session} .chosen=${settings.phones} .choose=${choosePhones}></cb-phones>
      <section class="card">
        <h2>${t('budget.title')}</h2>
        ${reserve}
        <cb-usage .session=${session}></cb-usage>
      </section>
      <section class="card"><h2>${t('settings.limits')}</h2>${limits}</section>`;
  }

  #row(name: Name, current: number) {
    const label = t(`settings.${name}`);
    const { language } = this.session.hass().locale;
    const size = (mib: number) => {
      const [amount, unit] = mib >= 1024 ? [mib / 1024, 'gigabyte'] : [mib, 'megabyte'];
      return amount.toLocaleString(language, { style: 'unit', unit });
    };
    const text = (value: number) => {
      if (name.endsWith('_percent')) return value ? `${value}%` : t('budget.no_reserve');
      return name.endsWith('_mib') ? size(value) : String(value);
    };
    // The API takes any number, and one set there must show as it is.
    const options = [...new Set([...CHOICES[name], current])]
      .sort((a, b) => a - b)
      .map((value) => ({ value: String(value), label: text(value) }));
    return html`<div class="row">
      <div class="grow">${label}<small>${t(`settings.${name}_help`)}</small></div>
      ${select(label, String(current), options, (value) => this.#change({ [name]: Number(value) }))}
    </div>`;
  }

  #change(patch: SettingsPatch): Promise<void> {
    return this.#saving.queue(() => this.#settings.change(patch));
  }

  static override styles = [
    base,
    pageStyles,
    selectStyles,
    css`
      .row + .row { padding-top: 12px; border-top: 1px solid var(--cb-line); }
      .select { flex: none; gap: 8px; padding-inline: 14px 8px; border: 1px solid var(--cb-line); color: inherit; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-settings': SettingsScreen;
  }
}
