import { css, html, LitElement, nothing, svg } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { styleMap } from 'lit/directives/style-map.js';
import { offsetAt } from '../../../../../bridge/src/figures/clock.ts';
import type { Period } from '../../../../../bridge/src/figures/periods.ts';
import { cardStyles } from '../../../components/page.ts';
import { base } from '../../../components/styles.ts';
import type { Lane, Timeline } from '../../../data/contract.ts';
import type { Hass } from '../../../data/hass.ts';
import { t } from '../../../strings/index.ts';
import { fold, foldStyles } from '../fold.ts';
import { WIDTH } from '../plot.ts';
import { clockWords } from './clock-words.ts';
import {
  axisOf,
  BASE,
  barsOf,
  daysOf,
  ENDINGS,
  type Ending,
  fractionOf,
  LANE_HEIGHT,
  lanesOf,
  periodOf,
  runsIn,
  sum,
} from './lanes.ts';

/** Of the whole width. A narrower mark has no room for its name on a phone. */
const NAMED_FROM = { day: 0.09, hour: 0.18 };

const counted = (ending: Ending, count: number) =>
  ending === 'ran' && count === 1 ? t('timeline.one_run') : t(`timeline.count.${ending}`, { count });

/** When the old and the new version would have run. The same is there in words, day by day. */
@customElement('cb-timeline')
class TimelineView extends LitElement {
  @property({ attribute: false }) timeline!: Timeline;
  @property({ attribute: false }) locale!: Hass['locale'];
  @property() name = '';

  override render() {
    const { timeline } = this;
    const period = periodOf(timeline);
    const words = clockWords(this.locale, timeline.time_zone);
    const { unit, marks } = axisOf(timeline);
    const lines = marks.map(({ start }) => `M${(fractionOf(start, period) * WIDTH).toFixed(1)} 0V${LANE_HEIGHT}`);
    const mark = ({ start, end }: Period) => {
      const [left, width] = [fractionOf(start, period), (end - start) / (period.end - period.start)];
      const place = styleMap({ left: `${left * 100}%`, width: `${width * 100}%` });
      return width < NAMED_FROM[unit] ? nothing : html`<span style=${place}>${words[unit](start)}</span>`;
    };
    const isAway = offsetAt(period.end, timeline.time_zone) !== -new Date(period.end).getTimezoneOffset() * 60_000;
    return html`<figure aria-label=${t('timeline.label', { name: this.name })}>
      ${lanesOf(timeline).map(({ side, lane }) => this.#lane(t(`timeline.lane.${side}`), lane, lines.join('')))}
      <div class="axis muted ${unit}" aria-hidden="true">${marks.map(mark)}</div>
      ${isAway ? html`<small>${t('timeline.zone', { zone: timeline.time_zone.replaceAll('_', ' ') })}</small>` : nothing}
      ${fold(html`<span class="muted">${t('timeline.days')}</span>`, () => this.#days(words))}
    </figure>`;
  }

  #lane(name: string, lane: Lane, lines: string) {
    const endings = ENDINGS.filter((ending) => lane.totals[ending] > 0);
    const count = sum(endings.map((ending) => lane.totals[ending]));
    const placed = sum(endings.flatMap((ending) => lane[ending]));
    return html`<p class="totals">
        <b>${name}</b>
        ${endings.map((ending) => html`<span class="key ${ending}">${counted(ending, lane.totals[ending])}</span> `)}
        ${count ? nothing : html`<span class="muted">${t('timeline.no_runs')}</span>`}
      </p>
      <svg class="lane" viewBox="0 0 ${WIDTH} ${LANE_HEIGHT}" preserveAspectRatio="none" aria-hidden="true">
        <path class="grid" d="${lines}M${WIDTH} 0V${LANE_HEIGHT}M0 ${BASE}H${WIDTH}"></path>
        ${endings.map((ending) => svg`<path class=${ending} d=${barsOf(this.timeline, lane, ending)}></path>`)}
      </svg>
      ${placed < count ? html`<small>${t('timeline.cut', { placed, count })}</small>` : nothing}`;
  }

  #days(words: ReturnType<typeof clockWords>) {
    const { timeline } = this;
    const stretch = ({ start, end }: Period) => `${words.hour(start)}–${words.hour(end)}`;
    const told = (day: Period, lane: Lane) => {
      const lines = ENDINGS.flatMap((ending) => {
        const { count, stretches } = runsIn(day, timeline, lane[ending]);
        const times = stretches.map(stretch).join(', ');
        return count ? html`<p>${t('timeline.during', { runs: counted(ending, count), times })}</p>` : [];
      });
      return lines.length ? lines : t('timeline.no_runs');
    };
    return html`<dl>
      ${daysOf(timeline).map(
        (day) => html`<dt>${words.date(day.start)}</dt>
          ${lanesOf(timeline).map(({ side, lane }) => html`<dd><b>${t(`timeline.lane.${side}`)}</b> <div>${told(day, lane)}</div></dd>`)}`,
      )}
    </dl>`;
  }

  static override styles = [
    base,
    cardStyles,
    foldStyles,
    css`
      :host { display: block; font-size: 13px; }
      figure { margin: 0; }
      b, dt { font-weight: 500; }
      b { flex: none; min-width: 28px; }
      .totals { display: flex; flex-wrap: wrap; gap: 0 12px; padding: 6px 0 2px; }
      .ran { --tone: var(--cb-link); }
      .failed { --tone: var(--cb-error); }
      .stopped { --tone: color-mix(in srgb, var(--cb-muted) 75%, transparent); }
      .key::before { content: ''; display: inline-block; width: 4px; height: 10px; margin-inline-end: 5px; background: var(--tone); }
      .key.stopped::before { height: 6px; vertical-align: -2px; }
      .lane { display: block; width: 100%; height: ${LANE_HEIGHT}px; overflow: visible; }
      .lane path { fill: var(--tone); }
      .lane .grid { fill: none; stroke: var(--cb-line); vector-effect: non-scaling-stroke; }
      .axis { position: relative; height: 18px; margin-top: 2px; direction: ltr; font-size: 11px; white-space: nowrap; }
      .axis span { position: absolute; }
      .axis.day { text-align: center; }
      dl { margin: 0; padding-inline-start: 26px; }
      dt:not(:first-child) { padding-top: 6px; }
      dd { display: flex; gap: 8px; margin: 0; color: var(--cb-muted); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-timeline': TimelineView;
  }
}
