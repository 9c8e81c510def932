import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import { problemCallout } from '../../components/callout.ts';
import { confirm } from '../../components/confirm.ts';
import { Action } from '../../components/element.ts';
import { fetched } from '../../components/fetched.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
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

/** Gives a standing grant for the home, which holds in every chat. */
@customElement('cb-new-home-grant')
class NewHomeGrant extends LitElement {
  @property({ attribute: false }) session!: Session;
  @state() private kind: Kind = 'entity';
  readonly #home = fetched(this, () => this.session.api.get<HomeStatus>('home'), 'home.changed');
  readonly #adding = new Action(this);

  override render() {
    const access = this.#home.value?.access ?? 'off';
    if (access === 'off') return nothing;
    const kinds = access === 'change' ? (Object.keys(SUBJECTS) as Kind[]) : (['camera'] as const);
    const kind = access === 'change' ? this.kind : 'camera';
    const hass = this.session.hass();
    const subjects = SUBJECTS[kind](hass).sort();
    const choose = (event: Event) => {
      this.kind = (event.target as HTMLSelectElement).value as Kind;
      this.#adding.problem = undefined;
    };
    return html`<form class="card" @submit=${(event: Event) => this.#submit(event, kind, subjects)}>
      <div><h2>${t('home_grant.title')}</h2><p class="muted">${t('home_grant.help')}</p></div>
      <div class="fields">
        <select class="field" aria-label=${t('home_grant.kind')} @change=${choose}>
          ${kinds.map((each) => html`<option value=${each} ?selected=${each === kind}>${t(`home_grant.kind.${each}`)}</option>`)}
        </select>
        ${keyed(
          kind,
          html`<input class="field" name="subject" list="subjects" required autocomplete="off" autocapitalize="off" spellcheck="false"
            aria-label=${t('home_grant.subject')} placeholder=${t(`home_grant.example.${kind}`)}>`,
        )}
        <datalist id="subjects">
          ${subjects.map((id) => html`<option value=${id}>${hass.states[id]?.attributes.friendly_name}</option>`)}
        </datalist>
        <button class="button primary" ?disabled=${this.#adding.busy}>${t('home_grant.add')}</button>
      </div>
      ${problemCallout(this.#adding.problem)}
    </form>`;
  }

  async #submit(event: Event, kind: Kind, subjects: string[]): Promise<void> {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const subject = String(new FormData(form).get('subject')).trim().toLowerCase();
    if (!subjects.includes(subject)) return this.#refuse(t('home_grant.unknown', { subject }));
    const prompt = {
      heading: t('home_grant.confirm', { subject }),
      text: t('home_grant.confirm_help'),
      action: t('home_grant.add'),
    };
    if (!(await confirm(this, prompt))) return;
    const grant = { scope: { kind: 'home' }, key: `home_${kind}:${subject}` };
    await this.#adding.run(() => this.session.api.send('POST', 'grants', grant).then(() => form.reset()));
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
      .card { margin-top: 16px; }
      .fields { display: flex; flex-wrap: wrap; align-items: center; justify-content: end; gap: 8px; }
      .field { flex: 1 1 220px; width: auto; min-width: 0; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-new-home-grant': NewHomeGrant;
  }
}
