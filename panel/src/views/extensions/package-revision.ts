import { html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { spinner } from '../../components/icon.ts';
import type { Api } from '../../data/api.ts';
import type { McpPackage, McpPackageUse, McpRevisionChoice, McpTool } from '../../data/contract.ts';
import { stageRevision, swapRevision, unstageRevision } from '../../data/mcp.ts';
import { t } from '../../strings/index.ts';
import { packageFacts } from './package-facts.ts';
import { button, extensionStyles } from './parts.ts';

type Staged = NonNullable<McpPackageUse['staged']>;
export type ServerRequest = (api: Api, serverId: string) => Promise<unknown>;

/** What a connection to a bundled package runs, with its update and its way back. */
@customElement('cb-package-revision')
class PackageRevision extends LitElement {
  @property({ attribute: false }) use!: McpPackageUse;
  @property({ attribute: false }) tools: McpTool[] = [];
  @property({ attribute: false }) bundled: McpPackage[] = [];
  @property({ attribute: false }) send!: (request: ServerRequest) => Promise<unknown>;
  readonly #working = new Action(this);

  override render() {
    const { staged, update, rollback } = this.use;
    const facts = this.#factsOf(this.use);
    const check = (label: string, { revision }: McpPackage) =>
      this.#action(label, (api, id) => stageRevision(api, id, revision));
    const offers = html`<div class="actions start">
      ${update && check(t('packages.check_update', { version: update.version }), update)}
      ${rollback && check(t('packages.check_rollback', { version: rollback.version }), rollback)}
      ${this.#working.busy ? spinner : nothing}
    </div>`;
    return html`${facts ? html`<details><summary>${t('packages.about')}</summary>${facts}</details>` : html`<cb-callout level="warning">${t('packages.dropped')}</cb-callout>`}
      ${staged ? this.#staged(staged) : (update ?? rollback) && offers} ${problemCallout(this.#working.problem)}`;
  }

  #staged(staged: Staged) {
    const { revision, version, tools, waiting } = staged;
    const lost = this.tools.filter(({ name, use }) => use !== 'off' && !tools.some((tool) => tool.name === name));
    const useOf = ({ use, changed_from }: McpTool) =>
      changed_from ? t('packages.tool_changed') : t(`server_tools.use.${use}`);
    return html`<cb-callout role="status" heading=${t('packages.staged', { version })}>${waiting ? t('packages.waiting') : nothing}</cb-callout>
      ${this.#factsOf(staged)}
      <div class="tight">
        <h3>${t('packages.staged_tools')}</h3>
        ${tools.map((tool) => html`<p>${revealed(tool.name)}<small>${useOf(tool)}</small></p>`)}
        ${lost.length ? html`<p>${revealed(t('packages.tools_lost', { names: lost.map(({ name }) => name).join(', ') }))}</p>` : nothing}
      </div>
      <div class="actions start">
        ${waiting ? nothing : this.#action(t('packages.swap', { version }), (api, id) => swapRevision(api, id, revision))}
        ${this.#action(t('common.cancel'), unstageRevision)}
      </div>`;
  }

  #factsOf({ revision }: McpRevisionChoice) {
    const bundled = this.bundled.find((each) => each.revision === revision);
    return bundled && packageFacts(bundled);
  }

  #action(label: string, request: ServerRequest) {
    return button(label, () => this.#working.run(() => this.send(request)), this.#working.busy);
  }

  static override styles = extensionStyles;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-package-revision': PackageRevision;
  }
}
