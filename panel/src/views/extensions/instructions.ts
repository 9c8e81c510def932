import { html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { labelled, typed } from '../../components/fields.ts';
import { Unsaved } from '../../components/unsaved.ts';
import type { Api } from '../../data/api.ts';
import type { Instructions, InstructionsEdit } from '../../data/contract.ts';
import { fetchInstructions, restoreInstructions, saveInstructions } from '../../data/extensions.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { earlierVersions } from './earlier-versions.ts';
import { button, conflict, extensionStyles, submitted } from './parts.ts';

/** Edits an AGENTS.md: the project's, or without one the global one. */
@customElement('cb-instructions')
class InstructionsEditor extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) projectId = '';
  @state() private saved = false;
  readonly #stored = fetched(this, () => fetchInstructions(this.session.api, this.projectId), 'extensions.changed');
  /** With the revision that it began from. */
  readonly #draft = new Unsaved<InstructionsEdit>(this, 'browser', () => `instructions/${this.projectId}`);
  readonly #saving = new Action(this);

  override render() {
    const stored = this.#stored.value;
    return html`<section class="card">
      <p class="muted">${t(this.projectId ? 'instructions.project_help' : 'instructions.help')}</p>
      ${whenLoaded(this.#stored, (value) => this.#editor(value))}
    </section>
    ${stored ? this.#earlier(stored) : nothing}`;
  }

  #editor({ text, revision }: Instructions) {
    const draft = this.#draft.value;
    const { busy, problem } = this.#saving;
    const overtaken = draft && !busy && draft.revision !== revision;
    const edit = (mine: string) =>
      this.#keep(mine === text ? undefined : { text: mine, revision: draft?.revision ?? revision });
    const status = draft ? t('common.unsaved') : this.saved && t('instructions.saved');
    return html`<form class="stack" @submit=${submitted(() => draft && this.#write(saveInstructions, { text: draft.text, revision }))}>
      ${labelled(
        t('instructions.label'),
        html`<textarea class="field" rows="12" dir="auto" placeholder=${t('instructions.example')} ?readonly=${busy}
          .value=${live(draft?.text ?? text)} @input=${typed(edit)}></textarea>`,
        t('instructions.file'),
      )}
      ${overtaken ? conflict(text, draft.text) : nothing}
      ${overtaken && problem?.code === 'stale' ? nothing : problemCallout(problem)}
      <div class="actions">
        <small role="status">${status || nothing}</small>
        ${draft && button(t('common.discard'), () => this.#keep(undefined), busy)}
        <button class="button primary" ?disabled=${busy || !draft}>${t(overtaken ? 'extensions.overwrite' : 'extensions.save')}</button>
      </div>
    </form>`;
  }

  #earlier({ snapshots, revision }: Instructions) {
    const restore = (snapshot_id: string) => this.#write(restoreInstructions, { snapshot_id, revision });
    const editing = Boolean(this.#draft.value);
    return earlierVersions(this.session, { snapshots, restore, editing, busy: this.#saving.busy });
  }

  #keep(draft: InstructionsEdit | undefined): void {
    this.#draft.keep(draft);
    this.saved = false;
    this.#saving.problem = undefined;
  }

  #write<Body>(send: (api: Api, projectId: string, body: Body) => Promise<unknown>, body: NoInfer<Body>): void {
    this.#saving.run(async () => {
      await send(this.session.api, this.projectId, body).finally(() => this.#stored.load());
      this.#keep(undefined);
      this.saved = true;
    });
  }

  static override styles = extensionStyles;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-instructions': InstructionsEditor;
  }
}
