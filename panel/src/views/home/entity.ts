import type { HassEntity } from 'home-assistant-js-websocket';
import { css, html, LitElement } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { fire } from '../../components/element.ts';
import type { Session } from '../../data/session.ts';
import { sessionAround } from './session-around.ts';

const ACTIVE = new Set(['on', 'open', 'unlocked', 'home', 'playing', 'heat', 'cool', 'cleaning']);

/** An entity's id with its live state. It opens Home Assistant's dialog. An unknown id stays as it was written. */
@customElement('cb-entity')
class EntityChip extends LitElement {
  @property() entity = '';
  /** Home Assistant replaces this object only when the entity changes, so nothing else redraws the chip. */
  @state() private current: HassEntity | undefined;
  #session: Session | undefined;
  #stop: (() => void) | undefined;

  override connectedCallback(): void {
    super.connectedCallback();
    this.#session = this.closest('a, button') ? undefined : sessionAround(this);
    this.#stop = this.#session?.states.subscribe(() => this.#read());
    this.#read();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#stop?.();
  }

  override willUpdate(): void {
    this.#read();
  }

  #read(): void {
    this.current = this.#session?.hass().states[this.entity];
  }

  override render() {
    const { current, entity } = this;
    if (!current) return html`<slot></slot>`;
    const tone = ACTIVE.has(current.state) ? 'active' : current.state === 'unavailable' ? 'lost' : '';
    const open = () => fire(this, 'hass-more-info', { entityId: entity });
    return html`<button class=${tone} title=${String(current.attributes.friendly_name ?? entity)} aria-haspopup="dialog" @click=${open}
      ><span dir="ltr">${entity}</span> <b>${this.#session?.hass().formatEntityState(current)}</b></button>`;
  }

  static override styles = css`
    button {
      --tone: var(--cb-muted);
      display: inline-flex; align-items: baseline; gap: 6px; max-width: 100%; margin: 1px 0; padding: 0 9px;
      border: 1px solid var(--cb-line); border-radius: 12px; background: var(--cb-tint); color: inherit;
      font: inherit; font-size: 13px; text-align: start; cursor: pointer;
    }
    [data-settling] { pointer-events: none; }
    button:hover { background: var(--cb-hover); }
    button:focus-visible { outline: 2px solid var(--cb-accent); }
    button::before { content: ''; flex: none; width: 8px; height: 8px; border-radius: 50%; background: var(--tone); }
    .active { --tone: var(--state-active-color, var(--cb-warning)); }
    .lost { --tone: var(--cb-error); }
    b { flex: none; max-width: 10em; overflow: hidden; font-weight: 600; text-overflow: ellipsis; white-space: nowrap; }
  `;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-entity': EntityChip;
  }
  interface HTMLElementEventMap {
    'hass-more-info': CustomEvent<{ entityId: string }>;
  }
}
