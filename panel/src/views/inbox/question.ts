import { mdiHelpCircleOutline } from '@mdi/js';
import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { icon } from '../../components/icon.ts';
import { radios } from '../../components/radios.ts';
import { Unsaved } from '../../components/unsaved.ts';
import type { Answers, Question } from '../../data/contract.ts';
import { answerQuestion, fetchQuestions } from '../../data/inbox.ts';
import { t } from '../../strings/index.ts';
import { WaitingCard } from './waiting-card.ts';

const MAX_ANSWER_LENGTH = 10_000;

@customElement('cb-question')
class QuestionCard extends WaitingCard<Question, Answers> {
  protected readonly fetchAll = fetchQuestions;
  protected readonly settle = answerQuestion;
  readonly #answers = new Unsaved<Map<string, { text: string; typed: boolean }>>(
    this,
    'page',
    () => `question/${this.entry.id}`,
  );

  protected content({ parts }: Question) {
    const { busy } = this.replying;
    const answers = parts.map(({ id }) => [id, this.#answers.value?.get(id)?.text.trim()]);
    const submit = (event: Event) => {
      event.preventDefault();
      this.reply({ answers: Object.fromEntries(answers) });
    };
    return html`<form class="stack" @submit=${submit}>
      ${parts.map((part) => this.#part(part))}
      <div class="actions">
        <button type="button" class="button" ?disabled=${busy} @click=${() => this.reply({ answers: {} })}>${t('question.skip')}</button>
        <button class="button primary" ?disabled=${busy || answers.some(([, text]) => !text)}>${t('question.answer')}</button>
      </div>
    </form>`;
  }

  #part({ id, text, options }: Question['parts'][number]) {
    const answer = this.#answers.value?.get(id);
    const set = (text: string, typed: boolean) =>
      this.#answers.keep(new Map(this.#answers.value).set(id, { text, typed }));
    const choices = options.map(({ label, description }) => ({ value: label, label, help: description }));
    const own = t(options.length ? 'question.other' : 'question.own');
    return html`<header>${icon(mdiHelpCircleOutline)}<h2 dir="auto">${text}</h2></header>
      <fieldset>
        ${options.length ? radios(text, answer?.typed ? undefined : answer?.text, choices, (label) => set(label, false)) : nothing}
        <input class="field" dir="auto" maxlength=${MAX_ANSWER_LENGTH} aria-label=${own} placeholder=${own}
          .value=${live(answer?.typed ? answer.text : '')}
          @input=${(event: Event) => set((event.target as HTMLInputElement).value, true)}>
      </fieldset>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-question': QuestionCard;
  }
}
