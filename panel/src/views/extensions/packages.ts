import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { labelled, typed } from '../../components/fields.ts';
import { spinner } from '../../components/icon.ts';
import { Unsaved } from '../../components/unsaved.ts';
import type { Capabilities, McpPackage, McpServer, NewMcpPackageServer } from '../../data/contract.ts';
import { addPackageServer } from '../../data/mcp.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { packageFacts } from './package-facts.ts';
import { button, extensionStyles, submitted } from './parts.ts';

/** Offers the bundled stdio packages. */
@customElement('cb-packages')
class Packages extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) bundled: McpPackage[] = [];
  @property({ attribute: false }) servers: McpServer[] = [];
  @property({ attribute: false }) capabilities: Capabilities | undefined;
  @property({ attribute: false }) reload!: () => Promise<void>;
  readonly #reviewing = new Unsaved<{ bundled: McpPackage; name: string }>(this, 'page', () => 'package');
  readonly #working = new Action(this);

  override render() {
    if (!this.capabilities?.mcp.available) return nothing;
    const reason = this.capabilities.stdio_mcp.reason;
    const newest = [...new Map(this.bundled.map((each) => [each.name, each])).values()];
    const offers = () => html`<ul class="rows">${newest.map((each) => this.#row(each))}</ul>`;
    return html`<section class="card" aria-label=${t('packages.title')}>
      <div><h2>${t('packages.title')}</h2><p class="muted">${t('packages.help')}</p></div>
      ${reason ? html`<cb-callout>${reason}</cb-callout>` : nothing}
      ${reason ? nothing : this.#reviewing.value ? this.#review(this.#reviewing.value) : offers()}
      ${problemCallout(this.#working.problem)}
    </section>`;
  }

  #row(bundled: McpPackage) {
    const { name, title, description } = bundled;
    const isAdded = this.servers.some((server) => server.package?.name === name);
    return html`<li class="row">
      <span class="grow">${title}<small>${description}</small></span>
      ${isAdded ? html`<span class="tag">${t('packages.added')}</span>` : button(t('packages.review', { name: title }), () => this.#show(bundled))}
    </li>`;
  }

  #review({ bundled, name }: { bundled: McpPackage; name: string }) {
    const { busy } = this.#working;
    return html`<form class="stack" @submit=${submitted(() => this.#add({ name, revision: bundled.revision }))}>
      ${labelled(
        t('extensions.name'),
        html`<input class="field" required maxlength="60" pattern=".*\\S.*" autocomplete="off"
          .value=${name} @input=${typed((name) => this.#reviewing.keep({ bundled, name }))}>`,
      )}
      ${packageFacts(bundled)}
      <p class="muted">${t('packages.approve_help')}</p>
      <div class="actions">
        ${busy ? spinner : nothing} ${button(t('common.cancel'), () => this.#show(undefined), busy)}
        <button class="button primary" ?disabled=${busy}>${t('packages.approve')}</button>
      </div>
    </form>`;
  }

  async #show(bundled: McpPackage | undefined): Promise<void> {
    this.#reviewing.keep(bundled && { bundled, name: bundled.title });
    this.#working.problem = undefined;
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>('input, button')?.focus();
  }

  #add(server: NewMcpPackageServer): void {
    this.#working.run(async () => {
      await addPackageServer(this.session.api, server).finally(this.reload);
      await this.#show(undefined);
    });
  }

  static override styles = [extensionStyles, css`:host { display: contents; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-packages': Packages;
  }
}
