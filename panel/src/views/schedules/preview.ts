import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import '../../components/callout.ts';
import { fetched } from '../../components/fetched.ts';
import { base } from '../../components/styles.ts';
import { previewTiming } from '../../data/schedules.ts';
import type { Session } from '../../data/session.ts';
import { missingFrom, type TimingForm, timingOf } from '../../data/timing.ts';
import { t } from '../../strings/index.ts';
import { ruleIn, timeIn } from './words.ts';

const TYPING_PAUSE_MS = 250;

/** The timing in words and its next runs, as the Bridge works them out. */
@customElement('cb-timing-preview')
class TimingPreview extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) form!: TimingForm;
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #preview = fetched(this, async () => {
    if (missingFrom(this.form)) return undefined;
    const request = { ...timingOf(this.form), count: 4, upcoming: true };
    return previewTiming(this.session.api, request);
  });

  override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.get('form')) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#preview.load(), TYPING_PAUSE_MS);
  }

  override render() {
    return html`<div role="status">${this.#content()}</div>`;
  }

  #content() {
    const { value, problem } = this.#preview;
    const missing = missingFrom(this.form);
    const passed = value?.times.length === 0 && t('timing.passed');
    const warning = missing ? t(`timing.missing.${missing}`) : (problem?.message ?? passed);
    if (warning) return html`<cb-callout level="warning">${warning}</cb-callout>`;
    if (!value) return nothing;
    const hass = this.session.hass();
    return html`<div class="box">
      <strong>${ruleIn(value.time_zone, value.description, hass)}</strong>
      <p id="next" class="muted">${t('timing.next')}</p>
      <ul aria-labelledby="next">${value.times.map((time) => html`<li>${timeIn(value.time_zone, time, hass)}</li>`)}</ul>
    </div>`;
  }

  static override styles = [
    base,
    css`
      .box { padding: 12px 14px; border-radius: 12px; background: var(--cb-tint); }
      strong { font-weight: 500; }
      p { margin-top: 6px; font-size: 13px; }
      ul { margin: 0; padding: 0; list-style: none; font-size: 13px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-timing-preview': TimingPreview;
  }
}
