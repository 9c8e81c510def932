import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { dialogStyles } from '../../components/confirm.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import type { Direction, PlannedFile } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';
import { PAGE, UNFOLDED_UP_TO } from './file-diff.ts';

const NAMES_IN_WARNING = 5;

interface Question {
  api: Api;
  turnId: string;
  direction: Direction;
  files: PlannedFile[];
}

function warning(files: PlannedFile[], words: (names: string) => string) {
  if (files.length === 0) return nothing;
  const names = files.slice(0, NAMES_IN_WARNING).map(({ path }) => path);
  return html`<p>${words(names.join(', ') + (files.length > names.length ? ', …' : ''))}</p>`;
}

/** Shows what an undo or a redo will do to each file, and asks. */
@customElement('cb-reversal-dialog')
class ReversalDialog extends LitElement {
  @property({ attribute: false }) question!: Question;
  @property({ attribute: false }) answer!: (agreed: boolean) => void;
  @state() private shown = PAGE;

  override firstUpdated(): void {
    this.renderRoot.querySelector('dialog')?.showModal();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.answer(false);
  }

  override render() {
    const { api, turnId, direction, files } = this.question;
    const { moves = [], already = [], edited = [], not_kept = [] } = Object.groupBy(files, ({ outcome }) => outcome);
    const forGood = moves.filter(({ for_good }) => for_good);
    const closed = (event: Event) => this.answer((event.target as HTMLDialogElement).returnValue === 'yes');
    const showMore = () => {
      this.shown += PAGE;
    };
    const action = edited.length > 0 ? t(`changes.others.${direction}`) : t(`changes.go.${direction}`);
    return html`<dialog role="alertdialog" aria-labelledby="heading" aria-describedby="text" @close=${closed}>
      <h2 id="heading">${t(`changes.confirm.${direction}`)}</h2>
      <div id="text">
        ${warning(forGood, (names) => t('changes.confirm_for_good', { names }))}
        ${warning(edited, (names) => t('changes.confirm_edited', { names }))}
        ${warning(not_kept, (names) => t('changes.confirm_not_kept', { names }))}
        ${warning(already, (names) => t('changes.confirm_already', { names }))}
        <p class="muted">${moves.length > 0 ? t(`changes.will.${direction}`) : t('changes.will_nothing')}</p>
      </div>
      <div class="files">
        ${moves
          .slice(0, this.shown)
          .map(
            (file) =>
              html`<cb-file-diff .api=${api} .turnId=${turnId} .direction=${direction} .file=${file} .open=${moves.length <= UNFOLDED_UP_TO}></cb-file-diff>`,
          )}
        ${moves.length > this.shown ? html`<button class="button" @click=${showMore}>${t('changes.more')}</button>` : nothing}
      </div>
      <form method="dialog">
        <button class="button" autofocus>${t('common.cancel')}</button>
        ${moves.length + already.length > 0 ? html`<button class="button primary" value="yes">${action}</button>` : nothing}
      </form>
    </dialog>`;
  }

  static override styles = [
    base,
    dialogStyles,
    css`
      dialog[open] { display: flex; flex-direction: column; width: min(720px, 100vw - 16px); max-width: none; padding: 20px 16px; }
      p { margin-bottom: 8px; }
      .files { overflow-y: auto; }
      form { display: flex; flex-wrap: wrap; justify-content: end; gap: 8px; margin-top: 16px; }
      form .button { min-height: 44px; }
    `,
  ];
}

/** Cancel, Escape and leaving the screen all give false. */
export async function reviewReversal(host: LitElement, question: Question): Promise<boolean> {
  const dialog = Object.assign(document.createElement('cb-reversal-dialog'), { question });
  const agreed = await new Promise<boolean>((answer) => {
    dialog.answer = answer;
    host.renderRoot.append(dialog);
  });
  dialog.remove();
  return agreed;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-reversal-dialog': ReversalDialog;
  }
}
