import { css, html, LitElement, nothing, type PropertyValues, svg } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import { watch } from '../../components/element.ts';
import { whenLoaded } from '../../components/fetched.ts';
import { base } from '../../components/styles.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Hass } from '../../data/hass.ts';
import { type ChartRequest, fetchSeries, parseChart, type Series } from '../../data/history.ts';
import { Resource } from '../../data/resource.ts';
import { t } from '../../strings/index.ts';
import { bandsPath, barsPath, HEIGHT, linePath, type Scale, ticksFor, WIDTH } from './plot.ts';
import { sessionAround } from './session-around.ts';

type Numbers = Exclude<Series, { kind: 'states' }>;
type States = Extract<Series, { kind: 'states' }>;

const COLOURS = ['#1e88e5', '#ef8a00', '#2e9e5b', '#d8487a', '#8e6bd8', '#00a3a3', '#a1775a', '#9aa018'];
const RESTING = new Set(['off', 'closed', 'locked', 'idle', 'not_home', 'unknown']);
const MAX_STATES = 12;

const colour = (index: number) => COLOURS[index % COLOURS.length];
const valuesOf = ({ spans }: Numbers) => spans.flatMap(({ value }) => value ?? []);
const key = (fill: string | undefined, label: unknown) =>
  html`<li><svg viewBox="0 0 2 2" aria-hidden="true"><circle cx="1" cy="1" r="1" fill=${fill}></circle></svg>${label}</li>`;

/** History that a reply names. The browser fetches it from Home Assistant, so the model cannot invent the figures. */
@customElement('cb-chart')
class Chart extends LitElement {
  @property() source = '';
  /** The moment under the pointer. */
  @state() private pointed: number | undefined;
  #shown: { hass: Hass; request: ChartRequest; series: Resource<Series[]> } | undefined;

  constructor() {
    super();
    watch(this, () => [this.#shown?.series]);
  }

  override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.has('source')) return;
    const hass = sessionAround(this)?.hass();
    const request = hass && parseChart(this.source, Date.now(), hass.config.time_zone);
    this.#shown = hass &&
      request && {
        hass,
        request,
        series: new Resource(() => Promise.all(request.ids.map((id) => fetchSeries(hass, id, request)))),
      };
    this.#shown?.series.load();
  }

  override render() {
    if (!this.#shown) return html`<slot></slot>`;
    const { hass, request, series } = this.#shown;
    return html`<figure aria-label=${t('chart.label')}>${whenLoaded(series, (all) => this.#plots(all, request, hass))}</figure>`;
  }

  #plots(all: Series[], request: ChartRequest, hass: Hass) {
    const filled = all.filter(({ spans }) => spans.some(({ value }) => value !== null));
    // An hour's bar is drawn whole, even where the request ends within that hour.
    const bars = filled.filter(({ kind }) => kind === 'bars');
    const times = {
      low: Math.min(request.start, ...bars.flatMap(({ spans }) => spans[0]?.start ?? [])),
      high: Math.max(request.end, ...bars.flatMap(({ spans }) => spans.at(-1)?.end ?? [])),
    };
    const numbers = filled.filter((series) => series.kind !== 'states');
    const axes = [...new Set(numbers.map(({ kind, unit }) => kind + unit))];
    const when = (time: number) => html`<span>${formatDateTime(new Date(time).toISOString(), hass)}</span>`;
    return html`${axes.map((axis) =>
      this.#numbers(
        numbers.filter(({ kind, unit }) => kind + unit === axis),
        times,
        hass,
      ),
    )}
      ${filled.map((series) => (series.kind === 'states' ? this.#states(series, times, hass) : nothing))}
      ${
        filled.length
          ? html`<div class="times muted ${this.pointed ? 'pointed' : ''}">${(this.pointed ? [this.pointed] : [times.low, times.high]).map(when)}</div>`
          : nothing
      }
      ${all.map((series) => (filled.includes(series) ? nothing : html`<p class="muted">${t('chart.empty', { name: series.name })}</p>`))}`;
  }

  #numbers(group: Numbers[], times: Scale, hass: Hass) {
    const number = new Intl.NumberFormat(hass.locale.language, { maximumFractionDigits: 2 });
    const isBars = group[0]?.kind === 'bars';
    const ticks = ticksFor([...group.flatMap(valuesOf), ...(isBars ? [0] : [])]);
    const values = { low: Math.min(...ticks), high: Math.max(...ticks) };
    const reading = (series: Numbers) => {
      const { unit } = series;
      const all = valuesOf(series);
      if (this.pointed) {
        const value = this.#spanIn(series.spans)?.value;
        return typeof value === 'number' ? `${number.format(value)} ${unit}` : '–';
      }
      if (isBars) return t('chart.total', { total: number.format(all.reduce((a, b) => a + b)), unit });
      const readings = all.concat(series.extremes ?? []);
      const [low, high] = [Math.min, Math.max].map((pick) => number.format(readings.reduce((a, b) => pick(a, b))));
      return low === high ? `${low} ${unit}` : t('chart.range', { low: `${low}`, high: `${high}`, unit });
    };
    const draw = () => [
      ticks.map((_, index) => svg`<path class="grid" d="M0 ${(index * HEIGHT) / (ticks.length - 1)}H${WIDTH}"></path>`),
      group.map(({ spans }, index) =>
        isBars
          ? svg`<path class="bars" fill=${colour(index)} d=${barsPath(spans, times, values, index, group.length)}></path>`
          : svg`<path class="line" stroke=${colour(index)} d=${linePath(spans, times, values)}></path>`,
      ),
    ];
    return html`<ul>${group.map((series, index) => key(colour(index), html`${series.name} <b>${reading(series)}</b>`))}</ul>
      <div class="plot tall">
        <div class="ticks muted" aria-hidden="true">${ticks.map((tick) => html`<span>${number.format(tick)}</span>`)}</div>
        ${this.#canvas(times, draw)}
      </div>`;
  }

  #states({ id, name, spans }: States, times: Scale, hass: Hass) {
    const entity = hass.states[id];
    const wording = (value: string) => (entity ? hass.formatEntityState(entity, value) : value);
    const states = [...new Set(spans.map(({ value }) => value))].slice(0, MAX_STATES);
    const active = states.filter((value) => !RESTING.has(value) && value !== 'unavailable');
    const fill = (value: string) => {
      if (value === 'unavailable') return 'var(--cb-error)';
      return RESTING.has(value) ? 'var(--cb-line)' : colour(active.indexOf(value));
    };
    const draw = () =>
      states.map((value) => svg`<path fill=${fill(value)} d=${bandsPath(spans, value, times)}></path>`);
    const pointed = this.#spanIn(spans);
    return html`<ul>
        <li>${name} <b>${pointed && wording(pointed.value)}</b></li>
        ${states.map((value) => key(fill(value), wording(value)))}
      </ul>
      <div class="plot">${this.#canvas(times, draw)}</div>`;
  }

  #spanIn<Each extends { start: number; end: number }>(spans: Each[]): Each | undefined {
    const { pointed } = this;
    return pointed ? spans.find(({ start, end }) => start <= pointed && pointed < end) : undefined;
  }

  #canvas({ low, high }: Scale, draw: () => unknown) {
    const point = ({ currentTarget, clientX }: PointerEvent) => {
      const { left, width } = (currentTarget as Element).getBoundingClientRect();
      this.pointed = low + ((clientX - left) / width) * (high - low);
    };
    const leave = () => {
      this.pointed = undefined;
    };
    return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" aria-hidden="true"
      @pointerdown=${point} @pointermove=${point} @pointerleave=${leave}>
      ${guard([this.#shown?.series.value], draw)}
      ${this.pointed && svg`<path class="cursor" d="M${((this.pointed - low) / (high - low)) * WIDTH} 0V${HEIGHT}"></path>`}
    </svg>`;
  }

  static override styles = [
    base,
    css`
      :host { display: block; }
      figure {
        display: grid; gap: 10px; margin: 12px 0 0; padding: 12px 16px; font-size: 13px;
        border: 1px solid var(--cb-line); border-radius: 12px;
      }
      ul { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 0; padding: 0; list-style: none; }
      li svg { width: 9px; height: 9px; margin-inline-end: 6px; }
      b { font-weight: 600; white-space: nowrap; }
      .plot, .times { position: relative; padding-left: 42px; direction: ltr; }
      .plot svg { display: block; width: 100%; height: 18px; overflow: visible; touch-action: pan-y; }
      .tall { margin: 4px 0; }
      .tall svg { height: 150px; }
      .ticks {
        position: absolute; inset: -8px calc(100% - 36px) -8px auto; display: flex; flex-direction: column-reverse;
        justify-content: space-between; font-size: 11px; line-height: 16px; text-align: right; white-space: nowrap;
      }
      .times { display: flex; justify-content: space-between; gap: 12px; font-size: 11px; }
      .times.pointed { justify-content: center; }
      path { vector-effect: non-scaling-stroke; }
      .grid { stroke: var(--cb-line); }
      .cursor { stroke: var(--cb-muted); }
      .line { fill: none; stroke-width: 2; stroke-linejoin: round; stroke-linecap: round; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-chart': Chart;
  }
}
