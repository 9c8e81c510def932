import { mdiEyeOutline, mdiPencilOutline, mdiPlus } from '@mdi/js';
import { html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { icon, iconButton } from '../../components/icon.ts';
import { switchStyles } from '../../components/switch.ts';
import type { DeletedSkill, ManagedSkill, SkillDetail } from '../../data/contract.ts';
import { fetchDeletedSkills, fetchSkill, fetchSkills, restoreSkill, switchSkill } from '../../data/extensions.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { versionRows } from './earlier-versions.ts';
import { extensionStyles } from './parts.ts';
import { unsavedSkill } from './skill-editor.ts';

const SOURCES: ManagedSkill['source'][] = ['project', 'plugin', 'built_in', 'codex'];
const bySource = (a: ManagedSkill, b: ManagedSkill) => SOURCES.indexOf(a.source) - SOURCES.indexOf(b.source);

@customElement('cb-skills')
class Skills extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) projectId = '';
  /** Null for a new skill. */
  @state() private opened: SkillDetail | null | undefined;
  readonly #skills = fetched(this, () => fetchSkills(this.session.api, this.projectId), 'extensions.changed');
  readonly #deleted = fetched(this, () => fetchDeletedSkills(this.session.api, this.projectId), 'extensions.changed');
  readonly #unsaved = unsavedSkill(this, () => this.projectId);
  readonly #working = new Action(this);

  override willUpdate(): void {
    if (!this.hasUpdated) this.opened = this.#unsaved.value?.skill;
  }

  override render() {
    const close = () => this.#skills.load().then(() => this.#open(undefined));
    if (this.opened !== undefined)
      return html`<cb-skill-editor .session=${this.session} .projectId=${this.projectId} .skill=${this.opened} .close=${close}></cb-skill-editor>`;
    return html`<section class="card">
      <p class="muted">${t('skills.help')}</p>
      <div><button class="button primary" @click=${() => this.#open(null)}>${icon(mdiPlus)} ${t('skills.new')}</button></div>
      ${problemCallout(this.#working.problem)}
      ${whenLoaded(this.#skills, (all) => html`<ul class="rows">${all.toSorted(bySource).map((skill) => this.#row(skill))}</ul>`)}
    </section>
    ${this.#deleted.value?.length ? html`<section class="card"><h2>${t('skills.deleted')}</h2>${this.#deleted.value.map((skill) => this.#deletedSkill(skill))}</section>` : nothing}`;
  }

  #deletedSkill({ id, name, snapshots }: DeletedSkill) {
    const { session } = this;
    const restore = (snapshot_id: string) =>
      this.#working.run(() => restoreSkill(session.api, this.projectId, id, { snapshot_id }));
    return html`<details>
      <summary>${revealed(name)}</summary>
      ${versionRows(session, { snapshots, restore, busy: this.#working.busy })}
    </details>`;
  }

  #row({ id, name, description, source, enabled, problem }: ManagedSkill) {
    const { api } = this.session;
    const open = () => this.#working.queue(async () => this.#open(await fetchSkill(api, this.projectId, id)));
    const turn = () =>
      this.#working.run(() => switchSkill(api, this.projectId, id, !enabled).then(() => this.#skills.load()));
    return html`<li class="tight">
      <div class="row">
        <div class="grow">
          ${revealed(name)} <span class="tag">${t(`skills.source.${source}`)}</span>
          <small class="clamped">${revealed(description)}</small>
        </div>
        ${source === 'project' ? iconButton(mdiPencilOutline, t('skills.edit', { name }), open) : iconButton(mdiEyeOutline, t('skills.read', { name }), open)}
        <input type="checkbox" role="switch" aria-label=${name} .checked=${live(enabled)} ?disabled=${this.#working.busy} @change=${turn}>
      </div>
      ${problem && html`<cb-callout level="warning">${revealed(problem)}</cb-callout>`}
    </li>`;
  }

  async #open(skill: Skills['opened']): Promise<void> {
    this.opened = skill;
    await this.updateComplete;
    this.renderRoot.querySelector('button')?.focus();
  }

  static override styles = [extensionStyles, switchStyles];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-skills': Skills;
  }
}
