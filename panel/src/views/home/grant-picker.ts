import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { typed } from '../../components/fields.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { Unsaved } from '../../components/unsaved.ts';
import type { HomeStatus } from '../../data/contract.ts';
import type { Hass } from '../../data/hass.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

const domainOf = (id: string) => id.split('.')[0] ?? '';
const controllable = ({ states, services }: Hass) => Object.keys(states).filter((id) => domainOf(id) in services);

/** What each kind of grant can name in this home. */
const SUBJECTS = {
  entity: controllable,
  domain: (hass: Hass) => [...new Set(controllable(hass).map(domainOf))],
  action: ({ services }: Hass) =>
    Object.entries(services).flatMap(([domain, actions]) => Object.keys(actions).map((name) => `${domain}.${name}`)),
  camera: ({ states }: Hass) => Object.keys(states).filter((id) => domainOf(id) === 'camera'),
};
type Kind = keyof typeof SUBJECTS;

export interface PickedGrant {
  key: string;
  subject: string;
  label: string;
}

/** Picks something in the home that a grant can name. */
@customElement('cb-grant-picker')
class GrantPicker extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) access: HomeStatus['access'] = 'off';
  /** Gives false when the person thinks better of it. */
  @property({ attribute: false }) add!: (grant: PickedGrant) => Promise<boolean> | boolean;
  readonly #unsaved = new Unsaved<{ kind: Kind; text: string }>(this, 'page', () => `grant${location.pathname}`);
  readonly #adding = new Action(this);

  override render() {
    const { access } = this;
    if (access === 'off') return nothing;
    const kinds = access === 'change' ? (Object.keys(SUBJECTS) as Kind[]) : (['camera'] as const);
    const kind = access === 'change' ? (this.#unsaved.value?.kind ?? 'entity') : 'camera';
    const hass = this.session.hass();
    const subjects = SUBJECTS[kind](hass).sort();
    const choose = (event: Event) => {
      this.#unsaved.keep({ kind: (event.target as HTMLSelectElement).value as Kind, text: '' });
      this.#adding.problem = undefined;
    };
    return html`<form class="stack" @submit=${(event: Event) => this.#submit(event, kind, subjects)}>
      <div class="fields">
        <select class="field" aria-label=${t('home_grant.kind')} @change=${choose}>
          ${kinds.map((each) => html`<option value=${each} ?selected=${each === kind}>${t(`home_grant.kind.${each}`)}</option>`)}
        </select>
        <input class="field" list="subjects" required autocomplete="off" autocapitalize="off" spellcheck="false"
          aria-label=${t('home_grant.subject')} placeholder=${t(`home_grant.example.${kind}`)}
          .value=${live(this.#unsaved.value?.text ?? '')} @input=${typed((text) => this.#unsaved.keep({ kind, text }))}>
        <datalist id="subjects">
          ${subjects.map((id) => html`<option value=${id}>${hass.states[id]?.attributes.friendly_name}</option>`)}
        </datalist>
        <button class="button">${t('home_grant.add')}</button>
      </div>
      ${problemCallout(this.#adding.problem)}
    </form>`;
  }

  async #submit(event: Event, kind: Kind, subjects: string[]): Promise<void> {
    event.preventDefault();
    const subject = (this.#unsaved.value?.text ?? '').trim().toLowerCase();
    if (!subjects.includes(subject)) return this.#refuse(t('home_grant.unknown', { subject }));
    const name = this.session.hass().states[subject]?.attributes.friendly_name;
    const label = `${t(`home_grant.kind.${kind}`)}: ${name ? `${name} (${subject})` : subject}`;
    await this.#adding.run(async () => {
      if (await this.add({ key: `home_${kind}:${subject}`, subject, label })) this.#unsaved.keep({ kind, text: '' });
    });
    if (kind === 'domain' && this.#adding.problem?.code === 'unknown_grant') this.#refuse(t('home_grant.by_name'));
  }

  #refuse(message: string): void {
    this.#adding.problem = { code: 'unknown_grant', message };
    this.requestUpdate();
  }

  static override styles = [
    base,
    cardStyles,
    css`
      :host { display: contents; }
      .fields { display: flex; flex-wrap: wrap; align-items: center; justify-content: end; gap: 8px; }
      .field { flex: 1 1 220px; width: auto; min-width: 0; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-grant-picker': GrantPicker;
  }
}
