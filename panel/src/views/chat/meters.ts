import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { watch } from '../../components/element.ts';
import { fetched } from '../../components/fetched.ts';
import { base } from '../../components/styles.ts';
import { percentLeft, windowName } from '../../data/account.ts';
import { fetchContextUse } from '../../data/context-use.ts';
import type { Usage } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

const LOW_PERCENT = 10;
/** Long enough for OpenAI to have reset too, and the pace of asking again if it has not. */
const AFTER_RESET_MS = 30_000;
const LONGEST_WAIT_MS = 86_400_000;

const meter = (percent: number, text: string) =>
  html`<span class="meter"><span class="ring ${percent <= LOW_PERCENT ? 'low' : ''}" style="--left: ${percent}%"></span>${text}</span>`;

/** What is left of the chat's context and of the tightest usage window. It unfolds to show the rest. */
@customElement('cb-meters')
class Meters extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId: string | undefined;
  readonly #context = fetched(
    this,
    async () => (this.chatId ? fetchContextUse(this.session.api, this.chatId) : undefined),
    'context.updated',
  );
  #refresh: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    super();
    watch(this, () => [this.session.usage]);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearTimeout(this.#refresh);
  }

  /** Nothing announces a reset, and a spent limit must not stay on screen past it. */
  override updated(): void {
    clearTimeout(this.#refresh);
    const { usage } = this.session;
    const waits = usage.value?.windows.flatMap(({ resets_at }) =>
      resets_at ? Date.parse(resets_at) - Date.now() : [],
    );
    if (!waits?.length || !this.isConnected) return;
    this.#refresh = setTimeout(() => usage.load(), Math.max(0, Math.min(LONGEST_WAIT_MS, ...waits)) + AFTER_RESET_MS);
  }

  override render() {
    const windows = this.session.usage.value?.windows ?? [];
    const tightest = windows.toSorted((a, b) => a.used_percent - b.used_percent).at(-1);
    const context = this.#contextUse();
    if (!tightest && !context) return nothing;
    return html`<details>
      <summary>${context?.meter}${tightest && this.#window(tightest, percentLeft(tightest.used_percent) <= LOW_PERCENT)}</summary>
      <div class="more">${windows.map((window) => this.#window(window, true))}${context && html`<p>${context.help}</p>`}</div>
    </details>`;
  }

  #contextUse() {
    const { used_tokens: used, window_tokens: size } = this.#context.value ?? {};
    if (!used || !size) return undefined;
    const { language } = this.session.hass().locale;
    const percent = percentLeft((100 * used) / size);
    return {
      meter: meter(percent, t('meter.context', { percent })),
      help: t('meter.context_help', { used: used.toLocaleString(language), size: size.toLocaleString(language) }),
    };
  }

  #window({ used_percent, minutes, resets_at }: Usage['windows'][number], withReset: boolean) {
    const percent = percentLeft(used_percent);
    const left = t('meter.usage', { name: windowName(minutes), percent });
    if (!withReset || !resets_at) return meter(percent, left);
    return meter(percent, `${left} · ${t('account.resets', { time: formatDateTime(resets_at, this.session.hass()) })}`);
  }

  static override styles = [
    base,
    css`
      :host { display: block; min-height: 24px; margin-block: -4px -8px; color: var(--cb-muted); font-size: 12px; }
      summary { display: flex; flex-wrap: wrap; align-items: center; justify-content: center; gap: 0 14px; min-height: 24px; border-radius: 8px; }
      summary::-webkit-details-marker { display: none; }
      summary:hover { color: var(--cb-text); }
      .more { display: grid; justify-items: center; gap: 2px; padding: 6px 8px; border-top: 1px solid var(--cb-line); text-align: center; }
      .meter { display: inline-flex; align-items: center; gap: 5px; }
      .ring {
        flex: none; width: 12px; height: 12px; border-radius: 50%;
        background: conic-gradient(var(--fill, var(--cb-accent)) var(--left), var(--cb-line) 0);
        mask: radial-gradient(circle, transparent 3px, #000 3.5px);
      }
      .low { --fill: var(--cb-error); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-meters': Meters;
  }
}
