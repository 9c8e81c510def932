import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { hasApps } from '../../data/hass.ts';
import { fetchHome } from '../../data/home.ts';
import type { Session } from '../../data/session.ts';
import { fetchCapabilities, fetchHealth, fetchSettings, fetchTools, fetchWorkers } from '../../data/system.ts';
import { t } from '../../strings/index.ts';
import { type Ability, abilitiesOf, type Facts } from './states.ts';

const TONES = { on: 'good', partly: 'good', off: '', unavailable: '' };

/** A flag is to be copied, so it is set apart and never broken at a hyphen. */
const withFlags = (text: string) =>
  text.split(/(--[a-z-]+)/).map((part, at) => (at % 2 ? html`<code>${part}</code>` : part));

const card = ({ name, state, advice, links }: Ability) => html`<section class="card" aria-labelledby=${name}>
  <div>
    <div class="row"><h2 class="grow" id=${name}>${t(`abilities.name.${name}`)}</h2><span class="tag ${TONES[state]}">${t(`abilities.state.${state}`)}</span></div>
    <p class="muted">${t(`abilities.about.${name}`)}</p>
  </div>
  ${advice.length > 0 ? html`<p>${withFlags(advice.join(' '))}</p>` : nothing}
  ${links.length > 0 ? html`<div class="actions">${links.map(({ href, label }) => html`<a class="button" href=${href}>${label}</a>`)}</div>` : nothing}
</section>`;

/** What Codex can use, and how to turn on the rest in this installation. */
@customElement('cb-abilities')
class Abilities extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #facts = fetched(
    this,
    () => this.#gather(),
    'health.updated',
    'account.changed',
    'settings.updated',
    'home.changed',
    'mcp.changed',
    'workers.changed',
    'host.changed',
  );

  async #gather(): Promise<Facts> {
    const { api, hass } = this.session;
    const [{ installation }, capabilities, home, { kinds }, { tool_policy: policy }, tools] = await Promise.all([
      fetchHealth(api),
      fetchCapabilities(api),
      fetchHome(api),
      fetchWorkers(api),
      fetchSettings(api),
      fetchTools(api),
    ]);
    const workers = kinds.map(({ name }) => name);
    return { installation, hasApps: hasApps(hass()), capabilities, home, workers, policy, tools };
  }

  override render() {
    const cards = (facts: Facts) =>
      html`<p class="muted">${t(`abilities.installation.${facts.installation}`)} ${t('abilities.narrower')}</p>
        ${abilitiesOf(facts).map(card)}`;
    return html`<div class="page stack">${whenLoaded(this.#facts, cards)}</div>`;
  }

  static override styles = [
    base,
    pageStyles,
    css`
      .page > p { padding-inline: 8px; font-size: 14px; }
      .row { min-height: 32px; }
      .actions { justify-content: start; }
      code { padding: 2px 5px; border-radius: 5px; background: var(--cb-tint); white-space: nowrap; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-abilities': Abilities;
  }
}
