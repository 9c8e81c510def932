import { mdiFileOutline, mdiHomeOutline, mdiLightningBoltOutline } from '@mdi/js';
import { css, html, type LitElement, nothing } from 'lit';
import { icon } from '../../components/icon.ts';
import {
  entitySuggestions,
  fetchChatSkills,
  fileSuggestion,
  MAX_SUGGESTIONS,
  type Mention,
  matching,
  mentionAt,
  type Suggestion,
  searchFiles,
} from '../../data/completion.ts';
import type { Skill } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

const ICONS = { file: mdiFileOutline, entity: mdiHomeOutline, skill: mdiLightningBoltOutline };
/** A search walks the workspace, so it waits for a pause in typing. */
const SEARCH_DELAY_MS = 120;

type Host = LitElement & { session: Session; chatId: string | undefined };

/** The menu for `@` and `$`. It changes only with typing, never because the home or the chat did. */
export class Suggestions {
  readonly #host: Host;
  readonly #field: () => HTMLTextAreaElement;
  #mention: Mention | undefined;
  #options: Suggestion[] = [];
  #active = 0;
  #skills: Promise<Skill[]> | undefined;

  constructor(host: Host, field: () => HTMLTextAreaElement) {
    this.#host = host;
    this.#field = field;
  }

  get activeId() {
    return this.#options.length ? `suggestion-${this.#active}` : nothing;
  }

  close(): void {
    this.#mention = undefined;
    this.#skills = undefined;
    if (this.#options.length) this.#show([]);
  }

  typed(): void {
    const { value, selectionEnd } = this.#field();
    const mention = mentionAt(value, selectionEnd);
    this.#mention = mention;
    this.#active = 0;
    if (!mention) this.close();
    // Without suggestions the text can still be typed out, so a failure needs no message.
    else (mention.sign === '$' ? this.#offerSkills(mention) : this.#offerThings(mention)).catch(() => {});
  }

  /** True when the menu has used the key. */
  keyPressed(event: KeyboardEvent): boolean {
    const { length } = this.#options;
    const chosen = this.#options[this.#active];
    if (/^(Arrow(Left|Right)|Home|End)$/.test(event.key)) this.close();
    if (!chosen || event.isComposing || event.shiftKey) return false;
    if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      this.#active = (this.#active + (event.key === 'ArrowUp' ? length - 1 : 1)) % length;
      this.#host.requestUpdate();
    } else if (event.key === 'Enter' || event.key === 'Tab') this.#accept(chosen);
    else if (event.key === 'Escape') this.close();
    else return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  }

  render() {
    if (!this.#options.length) return nothing;
    const keepFocus = (event: Event) => event.preventDefault();
    return html`<div id="suggestions" role="listbox" aria-label=${t('composer.suggestions')} @mousedown=${keepFocus}>
      ${this.#options.map(
        (option, at) => html`<div id="suggestion-${at}" role="option" aria-selected=${at === this.#active}
          @click=${() => this.#accept(option)}>
          ${icon(ICONS[option.kind])}<span class="truncate">${option.label}</span>
          <small class="truncate muted">${option.detail}</small>
        </div>`,
      )}
    </div>`;
  }

  async #offerSkills(mention: Mention): Promise<void> {
    const { session, chatId } = this.#host;
    this.#show([]);
    if (!chatId) return;
    this.#skills ??= fetchChatSkills(session.api, chatId);
    const all = (await this.#skills).map(
      ({ name, description }): Suggestion => ({ kind: 'skill', label: name, detail: description, text: `$${name}` }),
    );
    if (mention === this.#mention) this.#show(matching(all, mention.query));
  }

  /** Files arrive later, and go below the entities so that the highlighted row stays where it is. */
  async #offerThings(mention: Mention): Promise<void> {
    const { session, chatId } = this.#host;
    const entities = matching(entitySuggestions(session.hass().states), mention.query);
    const first = chatId ? entities.slice(0, MAX_SUGGESTIONS - 3) : entities;
    this.#show(first);
    await new Promise((resolve) => setTimeout(resolve, SEARCH_DELAY_MS));
    if (!chatId || mention !== this.#mention) return;
    const found = await searchFiles(session.api, chatId, mention.query);
    if (mention === this.#mention)
      this.#show([...first, ...found.map(({ path }) => fileSuggestion(path))].slice(0, MAX_SUGGESTIONS));
  }

  #show(options: Suggestion[]): void {
    this.#options = options;
    this.#host.requestUpdate();
  }

  #accept({ text }: Suggestion): void {
    if (!this.#mention) return;
    const field = this.#field();
    field.setRangeText(`${text} `, this.#mention.start, this.#mention.end, 'end');
    field.dispatchEvent(new Event('input'));
  }
}

export const suggestionStyles = css`
  #suggestions {
    position: absolute; inset: auto 0 calc(100% + 6px); z-index: 2; padding: 6px;
    border: 1px solid var(--cb-line); border-radius: 16px; background: var(--cb-surface); box-shadow: 0 4px 20px #0003;
  }
  [role='option'] {
    --icon-size: 18px;
    display: flex; align-items: center; gap: 8px; height: 36px; padding: 0 10px; border-radius: 10px; cursor: pointer;
  }
  [role='option'] small { flex: 1; font-size: 12px; }
  [role='option']:is(:hover, [aria-selected='true']) { background: var(--cb-hover); }
`;
