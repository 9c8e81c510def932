import { html, type LitElement, nothing } from 'lit';
import '../../components/callout.ts';
import { fetched } from '../../components/fetched.ts';
import type { BudgetReport } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { fetchBudget } from '../../data/system.ts';
import { t } from '../../strings/index.ts';

export const budgetFor = (host: LitElement & { session: Session }) =>
  fetched(host, () => fetchBudget(host.session.api), 'usage.changed', 'settings.updated', 'account.changed');

/** Why unattended work is held back, if it is. */
export function budgetWarning(budget: BudgetReport | undefined, session: Session, action?: unknown) {
  if (!budget?.stopped) return nothing;
  const resumes = budget.resumes_at && t('budget.resumes', { time: formatDateTime(budget.resumes_at, session.hass()) });
  return html`<cb-callout level="warning">${resumes ?? budget.stopped.message} ${action}</cb-callout>`;
}
