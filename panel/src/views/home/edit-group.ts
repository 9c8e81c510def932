import { css, html, LitElement } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { revealed } from '../../components/exact-text.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { ChangedItem, EditGroup } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';
import { changedItem, changedItemStyles } from './changed-items.ts';
import { fold, foldStyles } from './fold.ts';

/** Items that all get the same edit: what that is, and behind it each one's own diff. */
@customElement('cb-edit-group')
class EditGroupView extends LitElement {
  @property({ attribute: false }) group!: EditGroup;
  /** All of the change's. */
  @property({ attribute: false }) items: ChangedItem[] = [];
  @state() private allOpen = false;

  override render() {
    const { edits, sensitive, named, items } = this.group;
    return html`${edits.map((edit) => html`<p>${revealed(edit)}</p>`)}
      ${sensitive.map((sentence) => html`<small>${revealed(sentence)}</small>`)}
      ${fold(t('digest.group', { count: items.length }), () => this.#members(), named)}`;
  }

  #members() {
    const { allOpen } = this;
    const toggle = () => {
      this.allOpen = !allOpen;
    };
    const members = this.group.items.flatMap((place) => this.items[place] ?? []);
    return html`<button class="button" @click=${toggle}>${t(allOpen ? 'digest.close_all' : 'digest.open_all')}</button>
      ${members.map((item) => fold(revealed(item.title), () => changedItem(item), allOpen))}`;
  }

  static override styles = [
    base,
    cardStyles,
    changedItemStyles,
    foldStyles,
    css`
      :host { display: block; padding: 10px 12px 2px; border: 1px solid var(--cb-line); border-radius: 12px; }
      :host > p { font-weight: 500; }
      .button { justify-self: start; margin-bottom: 4px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-edit-group': EditGroupView;
  }
}
