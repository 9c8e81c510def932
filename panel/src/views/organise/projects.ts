import { mdiPlus } from '@mdi/js';
import { html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { watch } from '../../components/element.ts';
import { icon } from '../../components/icon.ts';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { createProject } from '../../data/organise.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { nameField, openForm } from './form-dialog.ts';
import { linkRow, linkRowStyles } from './link-rows.ts';

@customElement('cb-projects')
class ProjectsScreen extends LitElement {
  @property({ attribute: false }) session!: Session;

  constructor() {
    super();
    watch(this, () => [this.session.projects]);
  }

  override render() {
    const { projects } = this.session;
    const rows = projects.items.map(({ id, name }) => linkRow(paths.project(id), name, nothing));
    return html`<div class="page"><section class="card">
      <p class="muted">${t('project.help')}</p>
      <div><button class="button primary" @click=${this.#create}>${icon(mdiPlus)} ${t('project.new')}</button></div>
      ${rows.length ? html`<ul class="links">${rows}</ul>` : nothing}
      ${problemCallout(projects.problem, () => projects.load())}
      ${projects.hasMore ? html`<button class="button more" @click=${() => projects.loadMore()}>${t('project.more')}</button>` : nothing}
    </section></div>`;
  }

  #create(): void {
    const run = async (name: string) => navigate(paths.project((await createProject(this.session.api, { name })).id));
    openForm(this, { heading: t('project.new'), body: nameField(), action: { label: t('project.create'), run } });
  }

  static override styles = [base, pageStyles, linkRowStyles];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-projects': ProjectsScreen;
  }
}
