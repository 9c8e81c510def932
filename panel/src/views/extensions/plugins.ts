import { mdiDeleteOutline } from '@mdi/js';
import { html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { iconButton } from '../../components/icon.ts';
import type { InstalledPlugin, PluginInstall } from '../../data/contract.ts';
import { fetchPlugins, installPlugin, removePlugin } from '../../data/extensions.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import './catalogue.ts';
import './marketplaces.ts';
import { button, confirmRemoval, extensionStyles, warningsOf } from './parts.ts';
import './plugin-review.ts';
import type { PluginSource } from './plugin-review.ts';

@customElement('cb-plugins')
class Plugins extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) projectId = '';
  readonly #installed = fetched(this, () => fetchPlugins(this.session.api, this.projectId), 'extensions.changed');
  readonly #removing = new Action(this);

  override render() {
    return html`<section class="card" aria-label=${t('plugins.installed')}>
      <div><h2>${t('plugins.installed')}</h2><p class="muted">${t('plugins.help')}</p></div>
      ${problemCallout(this.#removing.problem)}
      ${whenLoaded(
        this.#installed,
        (all) =>
          html`<ul class="rows">${all.length ? all.map((plugin) => this.#row(plugin)) : html`<li>${t('plugins.none')}</li>`}</ul>`,
      )}
    </section>
    <cb-catalogue .session=${this.session} .review=${(source: PluginSource) => this.#review(source)}></cb-catalogue>
    <cb-marketplaces .session=${this.session}></cb-marketplaces>`;
  }

  #row({ name, version, description, skills, warnings, marketplace_id, upgrade_available }: InstalledPlugin) {
    return html`<li class="tight">
      <div class="row">
        <div class="grow">
          ${name} <span class="muted">${revealed(version)}</span>
          <small class="clamped">${revealed(description)}</small>
          ${skills.length ? html`<small>${revealed(t('plugins.skills', { names: skills.join(', ') }))}</small>` : nothing}
        </div>
        ${iconButton(mdiDeleteOutline, t('extensions.remove_named', { name }), () => this.#remove(name))}
      </div>
      ${warningsOf(warnings)}
      ${upgrade_available && marketplace_id ? html`<div>${button(t('plugins.upgrade'), () => this.#review({ marketplace_id, name }))}</div>` : nothing}
    </li>`;
  }

  #review(source: PluginSource): void {
    const { session } = this;
    const install = (plugin: PluginInstall) =>
      installPlugin(session.api, this.projectId, plugin).then(() => this.#installed.load());
    this.renderRoot.append(Object.assign(document.createElement('cb-plugin-review'), { session, source, install }));
  }

  async #remove(name: string): Promise<void> {
    if (!(await confirmRemoval(this, name, t('plugins.remove_help')))) return;
    this.#removing.queue(() => removePlugin(this.session.api, this.projectId, name).then(() => this.#installed.load()));
  }

  static override styles = extensionStyles;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-plugins': Plugins;
  }
}
