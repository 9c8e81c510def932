import { mdiPlus } from '@mdi/js';
import { html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { watch } from '../../components/element.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import type { McpServer } from '../../data/contract.ts';
import { fetchPackages, fetchServers } from '../../data/mcp.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import './isolation.ts';
import { unsavedServer } from './new-server.ts';
import './packages.ts';
import { extensionStyles } from './parts.ts';
import './server.ts';

@customElement('cb-servers')
class Servers extends LitElement {
  @property({ attribute: false }) session!: Session;
  @state() private adding = Boolean(unsavedServer(this).value);
  readonly #servers = fetched(this, () => fetchServers(this.session.api), 'mcp.changed');
  readonly #packages = fetched(this, () => fetchPackages(this.session.api));
  readonly #reload = () => this.#servers.load();

  constructor() {
    super();
    watch(this, () => [this.session.capabilities]);
  }

  override render() {
    const close = () => this.#reload().then(() => this.#add(false));
    const bundled = this.#packages.value ?? [];
    const card = (server: McpServer) =>
      html`<cb-server .session=${this.session} .server=${server} .bundled=${bundled} .reload=${this.#reload}></cb-server>`;
    return html`${this.adding ? html`<cb-new-server .session=${this.session} .close=${close}></cb-new-server>` : this.#introduction()}
      <cb-isolation .session=${this.session}></cb-isolation>
      <cb-packages .session=${this.session} .capabilities=${this.session.capabilities.value} .bundled=${bundled}
        .servers=${this.#servers.value ?? []} .reload=${this.#reload}></cb-packages>
      ${whenLoaded(this.#servers, (all) => repeat(all.toReversed(), ({ id }) => id, card))}`;
  }

  #introduction() {
    const mcp = this.session.capabilities.value?.mcp;
    return html`<section class="card">
      <div><h2>${t('servers.title')}</h2><p class="muted">${t('servers.help')}</p></div>
      ${mcp?.available ? html`<div><button class="button primary" @click=${() => this.#add(true)}>${icon(mdiPlus)} ${t('servers.add')}</button></div>` : nothing}
      ${mcp?.reason ? html`<cb-callout heading=${t('servers.off')}>${mcp.reason}</cb-callout>` : nothing}
    </section>`;
  }

  async #add(adding: boolean): Promise<void> {
    this.adding = adding;
    await this.updateComplete;
    this.renderRoot.querySelector('button')?.focus();
  }

  static override styles = extensionStyles;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-servers': Servers;
  }
}
