import { mdiFolderOutline, mdiPaperclip } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import { fire, watch } from '../../components/element.ts';
import { icon, iconButton } from '../../components/icon.ts';
import { lazy } from '../../components/lazy.ts';
import type { Session } from '../../data/session.ts';
import { Store } from '../../data/store.ts';
import { t } from '../../strings/index.ts';

export interface PaneView {
  tab: 'files' | 'changes';
  /** A file to show at once. */
  file?: string;
}

class PaneState extends Store {
  view: PaneView | undefined;

  show(view: PaneView | undefined): void {
    this.view = view;
    this.notify();
  }
}

const state = new PaneState();

export const paneButton = () =>
  iconButton(mdiFolderOutline, t('files.pane'), () => state.show(state.view ? undefined : { tab: 'files' }));

/** A sent message's files. Each opens in the pane, or by itself if it lies `elsewhere` than the pane shows. */
export function attachedFiles(paths: string[] | undefined, elsewhere: boolean) {
  if (!paths) return nothing;
  const open = (file: string) => (event: Event) =>
    elsewhere ? fire(event.currentTarget as HTMLElement, 'cb-open-file', file) : state.show({ tab: 'files', file });
  return html`<div style="display: flex; flex-wrap: wrap; justify-content: end; gap: 6px; margin: -8px 0 16px">
    ${paths.map(
      (file) => html`<button class="button" style="max-width: 85%" @click=${open(file)}>
        ${icon(mdiPaperclip)}<span class="truncate" dir="auto">${file}</span>
      </button>`,
    )}
  </div>`;
}

const pane = lazy(
  () => import('./pane.ts'),
  (session: Session, chatId: string, view: PaneView) =>
    keyed(
      chatId,
      html`<cb-pane .session=${session} .chatId=${chatId} .view=${view} .show=${(next?: PaneView) => state.show(next)}></cb-pane>`,
    ),
);

/** Lays a chat's side pane beside it, once that is asked for. */
@customElement('cb-beside')
class Beside extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId: string | undefined;

  constructor() {
    super();
    watch(this, () => [state]);
  }

  override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('chatId')) state.view = undefined;
  }

  override render() {
    return html`<slot></slot>${this.chatId && state.view ? pane(this.session, this.chatId, state.view) : nothing}`;
  }

  static override styles = css`
    :host { display: flex; flex: 1; min-height: 0; }
    ::slotted(*) { min-width: 0; }
  `;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-beside': Beside;
  }
}
