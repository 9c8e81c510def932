import { html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { labelled, tick } from '../../components/fields.ts';
import { spinner } from '../../components/icon.ts';
import { Unsaved } from '../../components/unsaved.ts';
import { problemOf } from '../../data/api.ts';
import type { McpPackage, McpServer, McpServerPatch, McpSignInStart } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { removeServer, testServer, updateServer } from '../../data/mcp.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { CredentialFields, secretField, takeSecrets } from './credential.ts';
import './package-revision.ts';
import type { ServerRequest } from './package-revision.ts';
import { button, confirmRemoval, extensionStyles, submitted, warningsOf } from './parts.ts';
import './server-tools.ts';
import './sign-in-paste.ts';
import { returnAddresses, startSignIn } from './sign-in-start.ts';

const SIGN_IN_LIFETIME_MS = 10 * 60_000;
const TONES = { ok: 'good', failing: 'bad', needs_sign_in: 'bad', unknown: '', paused: '' };

@customElement('cb-server')
class ServerCard extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) server!: McpServer;
  @property({ attribute: false }) bundled: McpPackage[] = [];
  @property({ attribute: false }) reload!: () => Promise<void>;
  @state() private form: 'credential' | 'client' | undefined;
  @state() private tested = false;
  @state() private byPasting = false;
  /** The provider's page, while its answer is to be pasted. A phone may load the panel again meanwhile. */
  readonly #pasting = new Unsaved<{ url: string; until: number }>(this, 'browser', () => `sign-in/${this.server.id}`);
  readonly #credential = new CredentialFields(this);
  readonly #working = new Action(this);
  /** Apart from the rest, so that a server that hangs can still be paused or removed. */
  readonly #testing = new Action(this);

  override render() {
    const { name, origin, reach, addresses, credential, paused, health, warnings, tools } = this.server;
    const status = paused ? 'paused' : health.status;
    const facts = [
      t(`servers.reach.${reach}`),
      ...addresses,
      reach !== 'package' && t(`credential.kind.${credential}`),
      health.checked_at && t('servers.checked', { when: formatDateTime(health.checked_at, this.session.hass()) }),
    ];
    const awaitsSignIn = credential === 'oauth' && status === 'needs_sign_in';
    const save = (chosen: McpServerPatch['tools']) => this.#update({ tools: chosen });
    return html`<section class="card" aria-label=${name}>
      <div>
        <div class="row"><h2 class="grow" dir="auto">${name}</h2><span class="tag ${TONES[status]}">${t(`servers.status.${status}`)}</span></div>
        <small>${origin}</small><small>${facts.filter(Boolean).join(' · ')}</small>
      </div>
      ${this.#isOutOfReach || awaitsSignIn ? nothing : problemCallout(health.problem)} ${warningsOf(warnings)}
      ${problemCallout(this.#working.problem ?? this.#testing.problem)}
      ${this.form ? this.#form() : (this.#pasteForm() ?? this.#actions(awaitsSignIn))}
      ${this.tested && health.status === 'ok' ? html`<p role="status">${t('servers.test_passed')}</p>` : nothing}
      ${this.#package()}
      ${tools.length ? html`<cb-server-tools .tools=${tools} .save=${save}></cb-server-tools>` : nothing}
      ${!tools.length && status === 'ok' ? html`<p class="muted">${t('server_tools.none')}</p>` : nothing}
    </section>`;
  }

  /** A paused package can still be asked for its tools. */
  get #isOutOfReach(): boolean {
    return this.server.paused && !this.server.package;
  }

  #package() {
    const { package: use, tools, paused } = this.server;
    if (!use || !this.bundled.length) return nothing;
    const isNew = paused && tools.length > 0 && tools.every((tool) => tool.use === 'off');
    return html`<cb-package-revision .use=${use} .tools=${tools} .bundled=${this.bundled} .send=${this.#send.bind(this)}></cb-package-revision>
      ${isNew ? html`<cb-callout>${t('packages.pick')}</cb-callout>` : nothing}`;
  }

  #actions(awaitsSignIn: boolean) {
    const { credential, paused } = this.server;
    const { busy } = this.#working;
    const signIn = html`<button class="button ${awaitsSignIn ? 'primary' : ''}" ?disabled=${busy || paused} @click=${() => this.#signIn(false)}>
      ${t(awaitsSignIn ? 'oauth.start' : 'oauth.again')}
    </button>`;
    const togglePause = () => this.#run(() => this.#update({ paused: !paused }));
    return html`<div class="actions start">
      ${credential === 'oauth' ? signIn : nothing}
      ${awaitsSignIn ? nothing : button(t('servers.test'), () => this.#test(), this.#isOutOfReach || this.#testing.busy)}
      ${button(t(paused ? 'servers.resume' : 'servers.pause'), togglePause, busy)}
      ${this.server.package ? nothing : button(t('servers.change_access'), () => this.#show('credential'), busy)}
      ${button(t('extensions.remove'), () => this.#remove(), busy)}
      ${busy || this.#testing.busy ? spinner : nothing}
    </div>
    ${credential === 'oauth' && !paused && !isSecureContext ? this.#pasteOffer() : nothing}`;
  }

  /** Some providers refuse plain HTTP only on their own page, where the Bridge cannot see it. */
  #pasteOffer() {
    return html`<div class="tight">
      <small>${t('oauth_paste.offer')}</small>
      <div>${button(t('oauth_paste.start'), () => this.#signIn(true), this.#working.busy)}</div>
    </div>`;
  }

  #pasteForm() {
    const { url, until = 0 } = this.#pasting.value ?? {};
    if (!url || until < Date.now()) return undefined;
    const close = () => {
      this.#pasting.drop();
      this.#show(undefined);
      return this.reload();
    };
    return keyed(
      url,
      html`<cb-sign-in-paste .session=${this.session} .url=${url} .close=${close} .restart=${() => this.#signIn(true)}></cb-sign-in-paste>`,
    );
  }

  #form() {
    const forClient = this.form === 'client';
    const submit = (form: HTMLFormElement) => (forClient ? this.#signInAsClient(form) : this.#replaceCredential(form));
    return html`<form class="stack" @submit=${submitted(submit)}>
      ${forClient ? this.#clientFields() : this.#credentialFields()}
      <div class="actions">
        ${button(t('common.cancel'), () => this.#show(undefined))}
        <button class="button primary" ?disabled=${this.#working.busy}>${t(forClient ? 'oauth.start' : 'extensions.save')}</button>
      </div>
    </form>`;
  }

  #credentialFields() {
    const removes = this.#credential.kind === 'none' && this.server.credential !== 'none';
    return html`${this.#credential.render(this.server.reach, !!this.#working.problem)}
      ${removes ? html`<small>${t('credential.removal_help')}</small>` : nothing}`;
  }

  #clientFields() {
    const [address = ''] = returnAddresses(this.byPasting);
    const choose = (on: boolean) => {
      this.byPasting = on;
    };
    return html`<p>${t('oauth.return_to', { address })}</p>
      ${isSecureContext ? nothing : tick(t('oauth_paste.refused'), null, this.byPasting, choose)}
      ${labelled(t('oauth.client_id'), html`<input class="field" name="client" required autocomplete="off" autocapitalize="off">`)}
      ${secretField(t('oauth.client_secret'), false)}`;
  }

  async #show(form: ServerCard['form']): Promise<void> {
    this.form = form;
    this.#working.problem = undefined;
    this.#credential.reset(this.server.credential);
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>('.field, button:enabled')?.focus();
  }

  #run(work: () => Promise<unknown>): Promise<void> {
    this.tested = false;
    this.#testing.problem = undefined;
    return this.#working.run(work);
  }

  #update(patch: McpServerPatch) {
    return this.#send((api, id) => updateServer(api, id, patch));
  }

  #send(request: ServerRequest) {
    return request(this.session.api, this.server.id).finally(this.reload);
  }

  #test(): void {
    this.tested = false;
    this.#working.problem = undefined;
    this.#testing.run(async () => {
      await this.#send(testServer);
      this.tested = true;
    });
  }

  #replaceCredential(form: HTMLFormElement): void {
    const credential = this.#credential.take(form);
    this.#run(() => this.#update({ credential }).then(() => this.#show(undefined)));
  }

  #signInAsClient(form: HTMLFormElement): void {
    const [secret] = takeSecrets(form);
    this.#signIn(this.byPasting, { id: String(new FormData(form).get('client')), ...(secret && { secret }) });
  }

  #signIn(byPasting: boolean, client?: McpSignInStart['client']): void {
    this.byPasting = byPasting;
    this.#run(async () => {
      try {
        const { url, returns } = await startSignIn(this.session.api, this.server.id, byPasting, client);
        if (returns) return location.assign(url);
        this.form = undefined;
        this.#pasting.keep({ url, until: Date.now() + SIGN_IN_LIFETIME_MS });
      } catch (error) {
        if (problemOf(error).code === 'oauth_client_required') this.form = 'client';
        throw error;
      }
    });
  }

  async #remove(): Promise<void> {
    const help = this.server.package ? t('packages.remove_help') : t('servers.remove_help');
    if (await confirmRemoval(this, this.server.name, help)) this.#run(() => this.#send(removeServer));
  }

  static override styles = extensionStyles;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-server': ServerCard;
  }
}
