import { html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { confirm } from '../../components/confirm.ts';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { labelled, typed } from '../../components/fields.ts';
import { Unsaved } from '../../components/unsaved.ts';
import { problemOf } from '../../data/api.ts';
import type { NewSkill, SkillDetail } from '../../data/contract.ts';
import { createSkill, deleteSkill, fetchSkill, fetchSkills, restoreSkill, saveSkill } from '../../data/extensions.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { earlierVersions } from './earlier-versions.ts';
import { button, conflict, extensionStyles, sourceText, submitted } from './parts.ts';

const textOf = ({ description, body }: NewSkill) => `${description}\n\n${body}`;

/** One for each project. `skill` is what the edit began from, and null for a new one. */
export const unsavedSkill = (host: LitElement & { session: Session }, projectId: () => string) =>
  new Unsaved<{ skill: SkillDetail | null; changes: Partial<NewSkill> }>(
    host,
    'browser',
    () => `projects/${projectId()}/skills`,
  );

/** Writes a skill of the project's own, and only shows any other. */
@customElement('cb-skill-editor')
class SkillEditor extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) projectId = '';
  @property({ attribute: false }) skill: SkillDetail | null = null;
  @property({ attribute: false }) close!: () => unknown;
  @state() private changes: Partial<NewSkill> = {};
  /** What someone else saved after the editor was opened. */
  @state() private newer: SkillDetail | undefined;
  /** Whether someone else deleted it. */
  @state() private gone = false;
  readonly #unsaved = unsavedSkill(this, () => this.projectId);
  readonly #saving = new Action(this);
  readonly #finish = () => {
    this.#unsaved.drop();
    return this.close();
  };

  get #draft(): NewSkill {
    const { name = '', description = '', body = '' } = this.skill ?? {};
    return { name, description, body, ...this.changes };
  }

  override willUpdate(): void {
    if (!this.hasUpdated) this.changes = this.#unsaved.value?.changes ?? {};
  }

  override firstUpdated(): void {
    this.renderRoot.querySelector<HTMLElement>('.field, pre')?.focus();
  }

  override render() {
    const { skill, newer, gone } = this;
    if (skill && skill.source !== 'project') return this.#reader(skill);
    const { busy, problem } = this.#saving;
    return html`<form class="card" @submit=${submitted(() => this.#save())}>
      <h2>${skill ? revealed(skill.name) : t('skills.new')}</h2>
      ${this.#fields()} ${newer && conflict(textOf(newer), textOf(this.#draft))} ${problemCallout(problem)}
      ${gone ? html`<cb-callout level="warning" role="alert">${t('skills.gone')}</cb-callout>` : nothing}
      <div class="actions">
        ${skill && !gone ? html`${button(t('skills.delete'), () => this.#delete(skill), busy)}<span class="grow"></span>` : nothing}
        ${this.#unsaved.value && html`<small>${t('common.unsaved')}</small>`}
        ${button(t('common.cancel'), this.#finish)}
        <button class="button primary" ?disabled=${busy}>${gone ? t('skills.save_new') : t(newer ? 'extensions.overwrite' : 'extensions.save')}</button>
      </div>
    </form>
    ${skill && this.#earlier(newer ?? skill)}`;
  }

  #earlier({ id, revision, snapshots = [] }: SkillDetail) {
    const restore = (snapshot_id: string) =>
      this.#write(() => restoreSkill(this.session.api, this.projectId, id, { snapshot_id, revision }));
    const editing = Boolean(this.#unsaved.value);
    return earlierVersions(this.session, { snapshots, restore, editing, busy: this.#saving.busy });
  }

  #reader(skill: SkillDetail) {
    return html`<section class="card">
      <h2>${revealed(skill.name)}</h2>
      ${sourceText(skill.name, textOf(skill))}
      <div class="actions">${button(t('extensions.close'), this.close)}</div>
    </section>`;
  }

  #fields() {
    const { name, description, body } = this.#draft;
    const change = (field: keyof NewSkill) =>
      typed((value) => {
        this.changes = { ...this.changes, [field]: value };
        this.#unsaved.keep({ skill: this.skill, changes: this.changes });
      });
    const nameField = html`<input class="field" required maxlength="64" autocomplete="off" autocapitalize="off" .value=${name} @input=${change('name')}>`;
    return html`${this.skill && !this.gone ? nothing : labelled(t('extensions.name'), nameField, t('skills.name_help'))}
      ${labelled(
        t('skills.description'),
        html`<textarea class="field" required rows="2" dir="auto" .value=${description} @input=${change('description')}></textarea>`,
        t('skills.description_help'),
      )}
      ${labelled(t('skills.body'), html`<textarea class="field" rows="12" dir="auto" .value=${body} @input=${change('body')}></textarea>`)}`;
  }

  #save(): void {
    const { name, ...text } = this.#draft;
    const known = this.#known;
    const { api } = this.session;
    this.#write(() =>
      known
        ? saveSkill(api, this.projectId, known.id, { ...text, revision: known.revision })
        : createSkill(api, this.projectId, { ...text, name: name.trim().replace(/\s+/g, '-') }),
    );
  }

  get #known(): SkillDetail | null {
    return this.gone ? null : (this.newer ?? this.skill);
  }

  #write(send: () => Promise<unknown>): void {
    const known = this.#known;
    this.#saving.run(async () => {
      try {
        await send();
        await this.#finish();
      } catch (error) {
        const { code } = problemOf(error);
        if (!known || (code !== 'stale' && code !== 'not_found')) throw error;
        const present = await fetchSkills(this.session.api, this.projectId);
        this.gone = !present.some(({ id }) => id === known.id);
        this.newer = this.gone ? undefined : await fetchSkill(this.session.api, this.projectId, known.id);
      }
    });
  }

  async #delete({ id, name }: SkillDetail): Promise<void> {
    const prompt = {
      heading: t('skills.confirm_delete', { name }),
      text: t('skills.delete_help'),
      action: t('skills.delete'),
    };
    if (await confirm(this, prompt))
      this.#saving.run(() => deleteSkill(this.session.api, this.projectId, id).then(this.#finish));
  }

  static override styles = extensionStyles;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-skill-editor': SkillEditor;
  }
}
