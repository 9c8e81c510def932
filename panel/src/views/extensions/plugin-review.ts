import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { dialogStyles } from '../../components/confirm.ts';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { spinner } from '../../components/icon.ts';
import type { PluginInstall, PluginReview } from '../../data/contract.ts';
import { fetchPluginReview } from '../../data/extensions.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { formatSize } from '../files/size.ts';
import { button, extensionStyles, sourceText, warningsOf } from './parts.ts';

export type PluginSource = Omit<PluginInstall, 'hash'>;

/** Shows what a plugin holds, as plain text, and installs exactly that. */
@customElement('cb-plugin-review')
class Review extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) source!: PluginSource;
  @property({ attribute: false }) install!: (plugin: PluginInstall) => Promise<unknown>;
  @state() private review: PluginReview | undefined;
  /** A file's text is drawn once it has been opened, since there can be many. */
  @state() private opened: string[] = [];
  @query('dialog') private dialog!: HTMLDialogElement;
  readonly #working = new Action(this);

  override firstUpdated(): void {
    this.dialog.showModal();
    this.#load();
  }

  override render() {
    const { review } = this;
    const { busy, problem } = this.#working;
    return html`<dialog aria-labelledby="heading" @close=${() => this.remove()}><div class="stack">
      <h2 id="heading" tabindex="-1" autofocus>${this.source.name} <span class="muted">${review && revealed(review.version)}</span></h2>
      ${review && this.#contents(review)} ${problemCallout(problem, () => this.#load())}
      <div class="actions">
        ${busy ? spinner : nothing} ${button(t('common.cancel'), () => this.dialog.close())}
        <button class="button primary" ?disabled=${busy || !review} @click=${() => review && this.#install(review)}>${t('review.install')}</button>
      </div>
    </div></dialog>`;
  }

  #contents({ description, skills, files, warnings }: PluginReview) {
    return html`<cb-callout heading=${t('review.untrusted')}>${t('review.untrusted_help')}</cb-callout>
      ${warningsOf(warnings)} ${description ? html`<p>${revealed(description)}</p>` : nothing}
      <div class="tight">
        <h3>${t('extensions.tab.skills')}</h3>
        ${skills.map((skill) => html`<p>${revealed(skill.name)}<small>${revealed(skill.description)}</small></p>`)}
      </div>
      <div><h3>${t('review.files')}</h3>${files.map((file) => this.#file(file))}</div>`;
  }

  #file({ path, size, text }: PluginReview['files'][number]) {
    const open = () => {
      this.opened = [...this.opened, path];
    };
    const contents = () => (text === null ? html`<small>${t('review.not_shown')}</small>` : sourceText(path, text));
    return html`<details @toggle=${open}>
      <summary>${revealed(path)} <span class="muted">· ${formatSize(size, this.session.hass().locale.language)}</span></summary>
      ${this.opened.includes(path) ? contents() : nothing}
    </details>`;
  }

  #load(): void {
    const { marketplace_id, name } = this.source;
    this.review = undefined;
    this.#working.run(async () => {
      this.review = await fetchPluginReview(this.session.api, marketplace_id, name);
    });
  }

  #install({ hash }: PluginReview): void {
    const { marketplace_id, name } = this.source;
    this.#working.run(() => this.install({ marketplace_id, name, hash }).then(() => this.dialog.close()));
  }

  static override styles = [
    extensionStyles,
    dialogStyles,
    css`
      dialog { width: min(720px, 100vw - 16px); max-width: none; }
      h2#heading { margin: 0; outline: none; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-plugin-review': Review;
  }
}
