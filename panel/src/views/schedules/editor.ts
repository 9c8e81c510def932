import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { exactTextStyles } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { dropdown, fieldStyles, labelled, tick, typed } from '../../components/fields.ts';
import { pageStyles } from '../../components/page.ts';
import '../../components/policy-editor.ts';
import { base } from '../../components/styles.ts';
import { Unsaved } from '../../components/unsaved.ts';
import { problemOf } from '../../data/api.ts';
import type { Schedule, ToolPolicy } from '../../data/contract.ts';
import { fetchHome } from '../../data/home.ts';
import { fetchPhones } from '../../data/phones.ts';
import { Resource } from '../../data/resource.ts';
import { navigate, paths } from '../../data/routes.ts';
import {
  blankDraft,
  changesOf,
  draftOf,
  mergedGrants,
  requestOf,
  type ScheduleDraft,
  shownPolicy,
  storedPolicy,
} from '../../data/schedule-draft.ts';
import { createSchedule, fetchSchedule, updateSchedule } from '../../data/schedules.ts';
import type { Session } from '../../data/session.ts';
import { missingFrom, type TimingForm } from '../../data/timing.ts';
import { t } from '../../strings/index.ts';
import { settingsFor } from '../security/settings.ts';
import { grantFields } from './grant-fields.ts';
import { placeOf, targetField } from './target.ts';
import { timingFields, timingStyles } from './timing-fields.ts';
import { pauseWarning } from './words.ts';

const MODES = ['auto', 'ask', 'read'] as const;
const OCCASIONS = ['always', 'report', 'failure'] as const;
const CONDITION_EXAMPLE = 'condition: state\nentity_id: input_boolean.holiday\nstate: "off"';

interface Edit {
  /** What the edit began from, so that a change made elsewhere since then is still a conflict. */
  original: Schedule | null;
  draft: ScheduleDraft;
}

/** Edits a schedule, or without `scheduleId` makes one. Nothing reaches the Bridge before Save. */
@customElement('cb-schedule-editor')
class ScheduleEditor extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) scheduleId: string | undefined;
  @state() private draft!: ScheduleDraft;
  @state() private resumed = false;
  @state() private deleted = false;
  readonly #unsaved = new Unsaved<Edit>(this, 'browser', () => `schedule/${this.scheduleId ?? ''}`);
  /** As it is stored now, which a resumed edit's original may not be. */
  #current: Schedule | null = null;
  /** Fetched only once, since edits are told apart from it. Null for a new schedule. */
  readonly #original = new Resource(async () => {
    const left = this.#unsaved.value;
    const schedule = this.scheduleId ? await (left ? this.#fetchUnlessDeleted() : this.#fetch()) : null;
    this.#current = schedule;
    this.resumed = Boolean(left);
    this.draft = left?.draft ?? (schedule ? draftOf(schedule) : blankDraft(this.session.hass().config.time_zone));
    this.#place.load();
    return left ? left.original : schedule;
  });
  readonly #place = new Resource(() => placeOf(this.session, this.draft.target));
  readonly #phones = fetched(this, () => fetchPhones(this.session.api), 'home.changed');
  readonly #home = fetched(this, () => fetchHome(this.session.api), 'home.changed');
  readonly #settings = settingsFor(this);
  readonly #saving = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.#original, this.#place, this.session.projects, this.session.chats, this.session.pinned]);
  }

  override firstUpdated(): void {
    this.#original.load();
  }

  override render() {
    return html`<div class="page">${whenLoaded(this.#original, (original) => this.#form(original))}</div>`;
  }

  #form(original: Schedule | null) {
    const { session, draft } = this;
    const retime = (patch: Partial<TimingForm>) => this.#change({ timing: { ...this.draft.timing, ...patch } });
    const submit = (event: Event) => {
      event.preventDefault();
      this.#save(async () => (this.deleted ? null : original));
    };
    // A browser cannot point at a faulty field that is folded away.
    const unfold = (event: Event) => (event.target as Element).closest('details')?.toggleAttribute('open', true);
    return html`<form class="stack" @submit=${submit} @invalid=${{ handleEvent: unfold, capture: true }}>
      ${this.resumed ? this.#resumption() : nothing}
      ${this.#current?.paused === 'target' ? pauseWarning(this.#current) : nothing}
      <section class="card">${this.#task()}</section>
      <section class="card">
        <h2>${t('timing.title')}</h2>
        ${timingFields(session, draft.timing, retime, Boolean(original && draftOf(original).timing.rule))}
      </section>
      <section class="card"><h2>${t('schedule.results')}</h2>${this.#results()}</section>
      <section class="card">
        <div><h2>${t('schedule.grants')}</h2><p class="muted">${t('schedule.grants_help')}</p></div>
        ${grantFields(session, draft, this.#home.value?.access ?? 'off', (grants) => this.#change({ grants }))}
      </section>
      <section class="card"><details>
        <summary class="heading">${t('schedule.more')}</summary>
        <div class="stack">${this.#limits()}${this.#tools()}</div>
      </details></section>
      <footer class="stack">
        ${this.#refusal()}
        <div class="actions">
          <a class="button" href=${original && !this.deleted ? paths.schedule(original.id) : paths.schedules} @click=${this.#unsaved.drop}>${t('common.cancel')}</a>
          <button class="button primary" ?disabled=${this.#saving.busy}>${t(this.deleted ? 'schedule.gone_save' : 'organise.save')}</button>
        </div>
      </footer>
    </form>`;
  }

  #resumption() {
    const discard = () => {
      this.#unsaved.drop();
      this.#saving.problem = undefined;
      this.#original.set(undefined);
      this.#original.load();
    };
    return html`<cb-callout>
      ${t('common.resumed')}
      <button slot="action" type="button" class="button" @click=${discard}>${t('common.discard')}</button>
    </cb-callout>`;
  }

  #task() {
    return [
      labelled(
        t('schedule.name'),
        html`<input class="field" required maxlength="120" pattern=".*\\S.*" autocomplete="off" dir="auto"
          placeholder=${t('schedule.name_example')} .value=${this.draft.name} @input=${typed((name) => this.#change({ name }))}>`,
      ),
      labelled(
        t('schedule.prompt'),
        html`<textarea class="field" required rows="4" dir="auto" placeholder=${t('schedule.prompt_example')}
          .value=${this.draft.prompt} @input=${typed((prompt) => this.#change({ prompt }))}></textarea>`,
      ),
    ];
  }

  #results() {
    const { target, notify } = this.draft;
    const phones = (this.#phones.value ?? []).map(({ id, name }) => ({ value: id, label: name }));
    if (notify && !phones.some(({ value }) => value === notify.phone)) {
      phones.push({ value: notify.phone, label: t('schedule.notify.gone') });
    }
    const choosePhone = (phone: string) =>
      this.#change({ notify: phone ? { phone, when: notify?.when ?? 'always' } : null });
    const occasions = OCCASIONS.map((value) => ({ value, label: t(`schedule.notify_when.${value}`) }));
    const none = { value: '', label: t('schedule.notify.none') };
    const help = this.#phones.value?.length === 0 ? t('phones.empty') : this.#phones.problem?.message;
    return [
      targetField(this.session, target, this.#place.value, (target) => {
        this.#change({ target });
        this.#place.load();
      }),
      dropdown(t('schedule.notify'), notify?.phone ?? '', [none, ...phones], choosePhone, help),
      notify &&
        dropdown(t('schedule.notify_when'), notify.when, occasions, (when) =>
          this.#change({ notify: { ...notify, when } }),
        ),
    ];
  }

  #limits() {
    const { mode, time_limit_minutes, catch_up, condition } = this.draft;
    const modes = [...new Set([...MODES, mode])].map((value) => ({ value, label: t(`composer.mode.${value}`) }));
    const limit = typed((minutes) => this.#change({ time_limit_minutes: Number(minutes) }));
    return [
      dropdown(t('composer.mode'), mode, modes, (mode) => this.#change({ mode }), t(`composer.mode.${mode}_help`)),
      labelled(
        t('schedule.time_limit'),
        html`<input class="field" type="number" required min="1" max="240" value=${time_limit_minutes} @input=${limit}>`,
      ),
      tick(t('schedule.catch_up'), t('schedule.catch_up_help'), catch_up, (catch_up) => this.#change({ catch_up })),
      labelled(
        t('schedule.condition'),
        html`<textarea class="field code" rows="4" autocapitalize="off" spellcheck="false" placeholder=${CONDITION_EXAMPLE}
          .value=${condition} @input=${typed((condition) => this.#change({ condition }))}></textarea>`,
        t('schedule.condition_help'),
      ),
    ];
  }

  #tools() {
    const within = (this.#place.value?.policies ?? []).concat(this.#settings.value?.tool_policy ?? []);
    const keep = async (policy: ToolPolicy) => this.#change({ tool_policy: storedPolicy(policy) });
    return html`<h2>${t('policy.title')}</h2>
      <cb-policy-editor .session=${this.session} .policy=${shownPolicy(this.draft.tool_policy)} .within=${within} .save=${keep}></cb-policy-editor>`;
  }

  #refusal() {
    const { problem } = this.#saving;
    if (this.deleted && !problem) {
      return html`<cb-callout level="warning" role="alert">${t('schedule.gone')}</cb-callout>`;
    }
    if (problem?.code === 'unknown_grant') {
      return problemCallout({ ...problem, message: `${problem.message} ${t('home_grant.by_name')}` });
    }
    if (problem?.code !== 'revision_conflict') return problemCallout(problem);
    return html`<cb-callout level="warning" role="alert">
      ${t('schedule.conflict')}
      <button slot="action" type="button" class="button" @click=${() => this.#save(() => this.#fetch())}>${t('schedule.conflict_save')}</button>
    </cb-callout>`;
  }

  #change(patch: Partial<ScheduleDraft>): void {
    this.draft = { ...this.draft, ...patch };
    this.#unsaved.keep({ original: this.#original.value ?? null, draft: this.draft });
  }

  #fetch(): Promise<Schedule> {
    return fetchSchedule(this.session.api, this.scheduleId ?? '');
  }

  #fetchUnlessDeleted(): Promise<Schedule | null> {
    return this.#fetch().catch((error) => {
      if (problemOf(error).code !== 'not_found') throw error;
      this.deleted = true;
      return null;
    });
  }

  /** `base` gives the version to which the edits are applied. */
  #save(base: () => Promise<Schedule | null>): void {
    const missing = missingFrom(this.draft.timing);
    if (missing) {
      this.#saving.problem = { code: 'invalid_request', message: t(`timing.missing.${missing}`) };
      this.requestUpdate();
      return;
    }
    this.#saving.run(async () => {
      try {
        const { id } = await this.#store(await base());
        this.#unsaved.drop();
        if (this.isConnected) navigate(paths.schedule(id), { replace: true });
      } catch (error) {
        // What is not found may also be its chat or project.
        const mayBeGone = this.scheduleId && !this.deleted && problemOf(error).code === 'not_found';
        if (!mayBeGone || (await this.#fetchUnlessDeleted())) throw error;
      }
    });
  }

  async #store(base: Schedule | null): Promise<Schedule> {
    const { api } = this.session;
    const original = this.#original.value;
    if (!base || !original) return createSchedule(api, requestOf(this.draft));
    // Naming the target accepts it as it is now.
    const patch = { revision: base.revision, target: base.target, ...changesOf(draftOf(original), this.draft) };
    if (patch.grants) patch.grants = mergedGrants(original, patch.grants, await this.#fetch());
    return updateSchedule(api, base.id, patch);
  }

  static override styles = [
    base,
    pageStyles,
    fieldStyles,
    timingStyles,
    exactTextStyles,
    css`
      :host { scroll-padding-bottom: 80px; }
      .page { padding-bottom: 0; }
      summary { width: fit-content; padding: 4px 0; color: var(--cb-link); }
      summary.heading { color: inherit; font-size: 16px; font-weight: 500; }
      details .stack { margin-top: 12px; }
      .rows > .row { padding: 2px 0; }
      footer.stack { position: sticky; bottom: 0; gap: 8px; padding: 10px 0; background: var(--cb-surface); }
      footer .button { min-width: 104px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-schedule-editor': ScheduleEditor;
  }
}
