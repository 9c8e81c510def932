import { mdiAlertOutline, mdiHistory } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import '../../../components/callout.ts';
import { exactTextStyles, revealed } from '../../../components/exact-text.ts';
import { icon } from '../../../components/icon.ts';
import { cardStyles } from '../../../components/page.ts';
import { base } from '../../../components/styles.ts';
import type { Behaviour, ChangeRehearsal, Concern } from '../../../data/contract.ts';
import type { Hass } from '../../../data/hass.ts';
import { t } from '../../../strings/index.ts';
import { fold, foldStyles } from '../fold.ts';
import { firstFew, sentence } from './first-few.ts';
import { scenario, scenarioStyles } from './scenario.ts';
import './timeline.ts';

const IN_VIEW = 3;
const CONCERNS: Concern['kind'][] = ['loop', 'fight', 'error', 'dropped'];

const brokenIn = ({ scenarios }: ChangeRehearsal) => scenarios.filter(({ result }) => result === 'failed').length;

/** What a change did when Home Assistant's own engine ran it. */
@customElement('cb-rehearsal')
class Rehearsal extends LitElement {
  @property({ attribute: false }) rehearsal!: ChangeRehearsal;
  @property({ attribute: false }) locale!: Hass['locale'];

  override render() {
    const { not_rehearsed, behaviours, concerns, scenarios, left_out } = this.rehearsal;
    if (not_rehearsed !== null) {
      return html`<cb-callout level="warning" heading=${t('rehearsal.not_run')}>${revealed(not_rehearsed)}</cb-callout>`;
    }
    const part = (heading: string, lines: unknown[], kind = '') =>
      lines.length ? html`<div class="part ${kind}"><h4>${heading}</h4>${lines}</div>` : nothing;
    return html`<section aria-labelledby="heading">
      <h3 id="heading">${icon(mdiHistory)}${t('rehearsal.heading')}</h3>
      ${behaviours.length ? html`<div>${this.#behaviours(behaviours)}</div>` : nothing}
      ${CONCERNS.map((kind) => this.#concerns(kind, concerns))}
      ${part(t('rehearsal.scenarios'), firstFew(scenarios, Math.max(IN_VIEW, brokenIn(this.rehearsal)), scenario))}
      ${part(t('rehearsal.left_out'), firstFew(left_out, IN_VIEW - 1, sentence), 'aside')}
    </section>`;
  }

  /** The first is told in full. Of the others, only the headline is in view. */
  #behaviours(behaviours: Behaviour[]) {
    return firstFew(behaviours, IN_VIEW, (behaviour) => {
      const { item, name, headline, details, timeline } = behaviour;
      const label = html`<small>${revealed(name)}${item === null ? ` · ${t('rehearsal.not_edited')}` : nothing}</small> ${revealed(headline)}`;
      const more = () => html`<div class="aside">${firstFew(details, IN_VIEW, sentence)}</div>
        ${timeline && html`<cb-timeline .timeline=${timeline} .locale=${this.locale} .name=${name}></cb-timeline>`}`;
      if (behaviour === behaviours[0]) return html`<p class="headline">${label}</p>${more()}`;
      return timeline || details.length ? fold(label, more) : html`<p class="bare">${label}</p>`;
    });
  }

  #concerns(kind: Concern['kind'], concerns: Concern[]) {
    const texts = concerns.filter((concern) => concern.kind === kind).map(({ text }) => text);
    if (!texts.length) return nothing;
    return html`<div class="concern">
      <h4>${icon(mdiAlertOutline)}${t(`rehearsal.concern.${kind}`)}</h4>
      ${firstFew(texts, IN_VIEW - 1, sentence)}
    </div>`;
  }

  static override styles = [
    base,
    cardStyles,
    exactTextStyles,
    foldStyles,
    scenarioStyles,
    css`
      :host { display: block; }
      section { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; }
      h3, h4 { display: flex; gap: 6px; margin: 0; font-size: 14px; font-weight: 500; }
      h3 .icon { color: var(--cb-link); }
      .headline { font-size: 16px; font-weight: 500; line-height: 1.4; }
      .headline small { font-weight: 400; }
      .bare { padding: 6px 0; padding-inline-start: 26px; }
      .aside p { padding-top: 2px; color: var(--cb-muted); font-size: 13px; }
      .part { padding-top: 8px; border-top: 1px solid var(--cb-line); }
      .concern { padding: 10px 12px; border-radius: 12px; background: color-mix(in srgb, var(--cb-warning) 12%, transparent); }
      .concern h4 .icon { color: var(--cb-warning); }
      .concern p { padding-top: 2px; padding-inline-start: 26px; }
    `,
  ];
}

export function rehearsalOf(rehearsal: ChangeRehearsal | null, { locale }: Hass) {
  if (!rehearsal) return nothing;
  const { not_rehearsed, behaviours, concerns, scenarios, left_out } = rehearsal;
  if (not_rehearsed === null && ![behaviours, concerns, scenarios, left_out].some((list) => list.length))
    return nothing;
  return html`<cb-rehearsal .rehearsal=${rehearsal} .locale=${locale}></cb-rehearsal>`;
}

/** For beside the buttons, since a chat opens at its end and the rehearsal may be out of sight there. */
export function reminderOf(rehearsal: ChangeRehearsal | null): string | undefined {
  if (!rehearsal) return undefined;
  if (rehearsal.not_rehearsed !== null) return t('rehearsal.reminder.not_run');
  const count = rehearsal.concerns.length + brokenIn(rehearsal);
  return count ? t(count === 1 ? 'rehearsal.reminder.one' : 'rehearsal.reminder.many', { count }) : undefined;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-rehearsal': Rehearsal;
  }
}
