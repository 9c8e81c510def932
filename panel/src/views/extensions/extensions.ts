import { html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import { problemCallout } from '../../components/callout.ts';
import { watch } from '../../components/element.ts';
import { dropdown, fieldStyles } from '../../components/fields.ts';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { tabStyles, tabs } from '../../components/tabs.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import './instructions.ts';
import './plugins.ts';
import './servers.ts';
import './sign-in-return.ts';
import './skills.ts';

const IN_PROJECT = {
  skills: (session: Session, id: string) => html`<cb-skills .session=${session} .projectId=${id}></cb-skills>`,
  plugins: (session: Session, id: string) => html`<cb-plugins .session=${session} .projectId=${id}></cb-plugins>`,
  instructions: (session: Session, id: string) =>
    html`<cb-instructions .session=${session} .projectId=${id}></cb-instructions>`,
};
const NAMES = ['servers', 'skills', 'plugins', 'instructions'] as const;

@customElement('cb-extensions')
class ExtensionsScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) tab: string | undefined;
  @property({ attribute: false }) projectId: string | undefined;

  constructor() {
    super();
    watch(this, () => [this.session.projects]);
  }

  override updated(): void {
    // Every project has to be on offer.
    const { projects } = this.session;
    if (!projects.problem) projects.loadMore();
  }

  override render() {
    const { session } = this;
    if (this.tab === 'sign-in')
      return html`<div class="page"><cb-sign-in-return .session=${session}></cb-sign-in-return></div>`;
    const shown = NAMES.find((name) => name === this.tab) ?? 'servers';
    const links = NAMES.map((name) => ({
      href: paths.extensions(name, this.projectId),
      label: t(`extensions.tab.${name}`),
      current: name === shown,
    }));
    return html`<div class="page stack">
      ${tabs(t('extensions.title'), links)}
      ${shown === 'servers' ? html`<cb-servers .session=${session}></cb-servers>` : this.#inProject(shown)}
    </div>`;
  }

  #inProject(tab: keyof typeof IN_PROJECT) {
    const { projects } = this.session;
    if (projects.problem) return problemCallout(projects.problem, () => projects.load());
    if (!projects.loaded || projects.hasMore) return html`<p class="muted">${t('common.loading')}</p>`;
    const choices = projects.items.map(({ id, name }) => ({ value: id, label: name }));
    if (tab === 'instructions') choices.unshift({ value: '', label: t('extensions.every_chat') });
    const chosen = choices.find(({ value }) => value === this.projectId) ?? choices[0];
    if (!chosen) {
      return html`<section class="card">
        <p>${t('extensions.needs_project')}</p>
        <div><a class="button primary" href=${paths.projects}>${t('extensions.to_projects')}</a></div>
      </section>`;
    }
    const choose = (id: string) => navigate(paths.extensions(tab, id), { replace: true });
    return html`${dropdown(t('extensions.project'), chosen.value, choices, choose)}
      ${keyed(chosen.value, IN_PROJECT[tab](this.session, chosen.value))}`;
  }

  static override styles = [base, pageStyles, fieldStyles, tabStyles];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-extensions': ExtensionsScreen;
  }
}
