import { html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { labelled, typed } from '../../components/fields.ts';
import { spinner } from '../../components/icon.ts';
import { radios } from '../../components/radios.ts';
import { Unsaved } from '../../components/unsaved.ts';
import type { McpPreview, McpReach, NewMcpServer } from '../../data/contract.ts';
import { addServer, previewServer } from '../../data/mcp.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { CredentialFields } from './credential.ts';
import { button, extensionStyles, submitted, warningsOf } from './parts.ts';

const REACHES: McpReach[] = ['public', 'local'];

const BLANK = { name: '', url: '', reach: 'public' as McpReach };

/** Never the credential. An address can hold a key too, so it is not stored. */
export const unsavedServer = (host: LitElement & { session: Session }) =>
  new Unsaved<typeof BLANK>(host, 'page', () => 'server');

/** Two steps, so that the warnings about an address come before a secret is typed. */
@customElement('cb-new-server')
class NewServer extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) close!: () => unknown;
  readonly #unsaved = unsavedServer(this);
  @state() private draft = this.#unsaved.value ?? BLANK;
  @state() private preview: McpPreview | undefined;
  readonly #credential = new CredentialFields(this);
  readonly #sending = new Action(this);
  readonly #finish = () => {
    this.#unsaved.drop();
    return this.close();
  };

  override updated(changed: Map<string, unknown>): void {
    if (changed.has('preview') || changed.has('session'))
      this.renderRoot.querySelector<HTMLElement>('input, select')?.focus();
  }

  override render() {
    const { preview } = this;
    const { busy, problem } = this.#sending;
    return html`<form class="card" @submit=${submitted((form) => (preview ? this.#add(form, preview) : this.#look()))}>
      <h2>${t('servers.add')}</h2>
      ${preview ? this.#consent(preview) : this.#address()} ${problemCallout(problem)}
      <div class="actions">
        ${busy ? spinner : nothing}
        ${preview ? button(t('extensions.back'), () => this.#back(), busy) : button(t('common.cancel'), this.#finish)}
        <button class="button primary" ?disabled=${busy}>${t(preview ? 'servers.submit' : 'servers.continue')}</button>
      </div>
    </form>`;
  }

  #address() {
    const { name, url, reach } = this.draft;
    const change = (part: Partial<NewServer['draft']>) => {
      this.draft = { ...this.draft, ...part };
      this.#unsaved.keep(this.draft);
    };
    const localOff = this.session.capabilities.value?.local_mcp.reason;
    const reaches = REACHES.map((value) => ({
      value,
      label: t(`servers.reach.${value}`),
      help: (value === 'local' && localOff) || t(`servers.reach.${value}_help`),
    }));
    return html`${labelled(
      t('extensions.name'),
      html`<input class="field" required maxlength="60" pattern=".*\\S.*" autocomplete="off" placeholder=${t('servers.name_example')}
        .value=${name} @input=${typed((name) => change({ name }))}>`,
    )}
      ${labelled(
        t('servers.url'),
        html`<input class="field" required inputmode="url" autocomplete="off" autocapitalize="off" spellcheck="false" placeholder="https://"
          .value=${url} @input=${typed((url) => change({ url }))}>`,
        t('servers.url_help'),
      )}
      ${radios(t('servers.where'), reach, reaches, (reach) => change({ reach }))}`;
  }

  #consent({ origin, addresses, warnings }: McpPreview) {
    const { name, reach } = this.draft;
    const acknowledgement = html`<label class="row">
      <input type="checkbox" required>
      <span class="grow">${t('servers.acknowledge', { addresses: addresses.join(', ') })}<small>${t('servers.acknowledge_help')}</small></span>
    </label>`;
    return html`<p>${name}<small>${origin}</small></p>
      <cb-callout>${t('servers.trust')}</cb-callout>
      ${warningsOf(warnings)} ${this.#credential.render(reach, !!this.#sending.problem)}
      ${reach === 'local' ? acknowledgement : nothing}`;
  }

  #back(): void {
    this.preview = undefined;
    this.#sending.problem = undefined;
  }

  #look(): void {
    const { draft } = this;
    this.#sending.run(async () => {
      const preview = await previewServer(this.session.api, { url: draft.url, reach: draft.reach });
      // Consent is for the address that was looked up, whatever was typed meanwhile.
      this.draft = draft;
      this.preview = preview;
      this.#credential.reset('none');
    });
  }

  #add(form: HTMLFormElement, { addresses }: McpPreview): void {
    const server: NewMcpServer = { ...this.draft, credential: this.#credential.take(form) };
    if (server.reach === 'local') server.acknowledged_addresses = addresses;
    this.#sending.run(() => addServer(this.session.api, server).then(this.#finish));
  }

  static override styles = extensionStyles;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-new-server': NewServer;
  }
}
