import { t } from '../strings/index.ts';
import type { Account } from './contract.ts';

const HOUR = 60;
const DAY = 24 * HOUR;

export const needsSignIn = (account: Account | undefined) =>
  account?.status === 'signed_out' || account?.status === 'signing_in';

/** Plans differ in their windows, so each is named by its length and never by its place. */
export function windowName(minutes: number | null): string {
  if (!minutes) return t('account.window');
  if (minutes === 7 * DAY) return t('account.window_week');
  if (minutes % DAY === 0) return t('account.window_days', { count: minutes / DAY });
  if (minutes % HOUR === 0) return t('account.window_hours', { count: minutes / HOUR });
  return t('account.window_minutes', { count: minutes });
}

export const percentLeft = (usedPercent: number) => Math.max(0, Math.round(100 - usedPercent));
