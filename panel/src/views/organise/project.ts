import { mdiSquareEditOutline } from '@mdi/js';
import { css, html, LitElement } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { tick } from '../../components/fields.ts';
import { icon } from '../../components/icon.ts';
import { pageStyles } from '../../components/page.ts';
import '../../components/policy-editor.ts';
import { selectStyles } from '../../components/select.ts';
import { base } from '../../components/styles.ts';
import { createChat } from '../../data/chats.ts';
import type { Project, ProjectPatch, ToolPolicy } from '../../data/contract.ts';
import { deleteProjectAndChats, fetchProject, updateProject } from '../../data/organise.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { choices } from '../chat/choices.ts';
import { settingsFor } from '../security/settings.ts';
import './chat-list.ts';
import { helpText, nameField, openForm } from './form-dialog.ts';
import { strandedSchedules } from './stranded-schedules.ts';

@customElement('cb-project')
class ProjectScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) projectId = '';
  readonly #project = fetched(
    this,
    () => fetchProject(this.session.api, this.projectId),
    'project.updated',
    'project.deleted',
  );
  readonly #settings = settingsFor(this);
  readonly #starting = new Action(this);
  readonly #deleting = new Action(this);
  /** Changes go out in order, and a new chat waits for them. */
  readonly #choosing = new Action(this);
  @state() private opening: boolean | undefined;

  constructor() {
    super();
    watch(this, () => [this.session.models]);
  }

  override render() {
    return html`<div class="page stack">${whenLoaded(this.#project, (project) => this.#cards(project))}</div>`;
  }

  #cards(project: Project) {
    const { session } = this;
    const within = [this.#settings.value?.tool_policy].flatMap((policy) => policy ?? []);
    const save = (tool_policy: ToolPolicy) => this.#update({ tool_policy });
    return html`<section class="card">
        <div><button class="button primary" @click=${this.#startChat}>${icon(mdiSquareEditOutline)} ${t('project.new_chat')}</button></div>
        ${problemCallout(this.#starting.problem)}
        <cb-chat-list .session=${session} .filter=${{ project_id: project.id }}></cb-chat-list>
      </section>
      <section class="card">
        <h2>${t('project.defaults')}</h2>
        <div class="choices">${choices(project, session.models.value ?? [], (patch) => this.#choose(patch))}</div>
      </section>
      <section class="card">
        ${tick(t('project.open_to_automations'), t('project.open_to_automations_help'), this.opening ?? project.open_to_automations, (on) => this.#open(on))}
      </section>
      ${problemCallout(this.#choosing.problem)}
      <section class="card"><details>
        <summary>${t('project.advanced')}</summary>
        <div class="stack">
          ${helpText(t('project.folder', { path: project.workspace }))}
          <h2>${t('policy.title')}</h2>
          <cb-policy-editor .session=${session} .policy=${project.tool_policy} .within=${within} .save=${save}></cb-policy-editor>
        </div>
      </details></section>
      <div class="actions">
        <button class="button" @click=${() => this.#rename(project)}>${t('organise.rename')}</button>
        <button class="button" @click=${() => this.#deleting.run(() => this.#delete(project))}>${t('project.delete')}</button>
      </div>
      ${problemCallout(this.#deleting.problem)}`;
  }

  async #update(patch: ProjectPatch): Promise<void> {
    this.#project.set(await updateProject(this.session.api, this.projectId, patch));
  }

  #choose(patch: ProjectPatch): void {
    this.#choosing.queue(() => this.#update(patch));
  }

  async #open(open_to_automations: boolean): Promise<void> {
    this.opening = open_to_automations;
    this.#choose({ open_to_automations });
    await this.#choosing.done;
    this.opening = undefined;
  }

  #startChat(): void {
    this.#starting.run(async () => {
      await this.#choosing.done;
      navigate(paths.chat((await createChat(this.session.api, { project_id: this.projectId })).id));
    });
  }

  #rename({ name }: Project): void {
    const action = { label: t('organise.save'), run: (name: string) => this.#update({ name }) };
    openForm(this, { heading: t('organise.rename'), body: nameField(name), action });
  }

  async #delete({ id, workspace }: Project): Promise<void> {
    const run = async () => {
      await deleteProjectAndChats(this.session.api, id);
      if (this.isConnected) navigate(paths.projects, { replace: true });
    };
    const warning = await strandedSchedules(this.session.api, 'project', id);
    const body = html`${helpText(t('project.delete_help', { path: workspace }))}${warning}`;
    openForm(this, { heading: t('project.delete_title'), body, action: { label: t('organise.delete'), run } });
  }

  static override styles = [
    base,
    pageStyles,
    selectStyles,
    css`
      .choices { display: flex; flex-wrap: wrap; gap: 8px; }
      .select { border: 1px solid var(--cb-line); color: inherit; }
      summary { font-size: 16px; font-weight: 500; }
      details .stack { margin-top: 12px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-project': ProjectScreen;
  }
}
