import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { whenLoaded } from '../../components/fetched.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { BudgetReport, SourceUsage } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { budgetFor, budgetWarning } from '../schedules/budget.ts';

/** Whether the budget holds unattended work back, and what has used the plan. */
@customElement('cb-usage')
class UsageBySource extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #budget = budgetFor(this);

  override render() {
    return whenLoaded(this.#budget, (budget) => [budgetWarning(budget, this.session), this.#table(budget)]);
  }

  #table({ days, sources }: BudgetReport) {
    if (sources.length === 0) return html`<p class="muted">${t('budget.unused')}</p>`;
    return html`<table>
      <caption>${t('budget.usage', { days })}</caption>
      <thead><tr><th>${t('budget.source')}</th><th>${t('budget.turns')}</th><th>${t('budget.tokens')}</th></tr></thead>
      <tbody>${sources.map((source) => this.#row(source))}</tbody>
    </table>`;
  }

  #row({ kind, id, name, turns, tokens }: SourceUsage) {
    const { language } = this.session.hass().locale;
    const kindName = t(`budget.source.${kind}`);
    const own = name ?? id;
    return html`<tr>
      <td><bdi>${own ?? kindName}</bdi>${own ? html`<small>${kindName}</small>` : nothing}</td>
      <td>${turns.toLocaleString(language)}</td>
      <td>${tokens.toLocaleString(language, { notation: 'compact' })}</td>
    </tr>`;
  }

  static override styles = [
    base,
    cardStyles,
    css`
      :host { display: grid; gap: 12px; }
      table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
      caption { padding: 12px 0 4px; border-top: 1px solid var(--cb-line); font-weight: 500; text-align: start; }
      th { color: var(--cb-muted); font-size: 13px; font-weight: 400; }
      th, td { padding: 6px 0; text-align: start; }
      :is(th, td):not(:first-child) { width: 0; padding-inline-start: 24px; text-align: end; white-space: nowrap; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-usage': UsageBySource;
  }
}
