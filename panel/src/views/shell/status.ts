import { mdiLanDisconnect, mdiShieldAlertOutline } from '@mdi/js';
import { html, nothing } from 'lit';
import { problemCallout } from '../../components/callout.ts';
import { icon, spinner } from '../../components/icon.ts';
import { lazy } from '../../components/lazy.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

interface Status {
  level: 'info' | 'warning' | 'error';
  heading: string;
  detail?: string;
  /** Without one, the state passes by itself and a spinner shows. */
  icon?: string;
  /** Whether the account is the cause. */
  offersSignOut?: boolean;
}

const signOutButton = lazy(
  () => import('../account/sign-out.ts'),
  (session: Session) => html`<cb-sign-out slot="action" .session=${session}></cb-sign-out>`,
);

/** What keeps Codex from working just now, if anything. */
export function statusOf({ feed, health, account, capabilities }: Session): Status | undefined {
  if (feed.status === 'offline') {
    return { level: 'warning', heading: t('shell.offline'), detail: t('shell.offline_help'), icon: mdiLanDisconnect };
  }
  if (feed.status === 'connecting' || !health.value || !account.value || !capabilities.value) {
    return { level: 'info', heading: t('shell.connecting') };
  }
  const { status, cause } = health.value;
  if (status === 'ready') return undefined;
  if (cause?.code.startsWith('workspace_policy')) {
    const heading = t('shell.policy');
    return { level: 'error', icon: mdiShieldAlertOutline, heading, detail: cause.message, offersSignOut: true };
  }
  const text = { heading: t(`shell.health.${status}`), detail: cause?.message };
  if (status === 'starting' || status === 'stopping') return { level: 'info', ...text };
  return { level: 'error', icon: status === 'sandbox_unavailable' ? mdiShieldAlertOutline : mdiLanDisconnect, ...text };
}

const retryable = (session: Session) =>
  session.feed.status === 'online' ? problemCallout(session.problem, () => session.connected()) : nothing;

/** Fills the screen while there is nothing else to show. */
export const statusPage = (session: Session, status: Status) => html`<div class="hero" role="status">
  <div class="mark ${status.level}">${status.icon ? icon(status.icon) : spinner}</div>
  <h2>${status.heading}</h2>
  ${status.detail ? html`<p class="muted">${status.detail}</p>` : nothing}
  ${status.offersSignOut ? signOutButton(session) : nothing} ${retryable(session)}
</div>`;

/** Sits above a screen that is still worth reading. */
export const statusBanner = (session: Session, status: Status | undefined) =>
  status
    ? html`<cb-callout role="status" level=${status.level} heading=${status.heading}>${status.detail}${status.offersSignOut ? signOutButton(session) : nothing}</cb-callout>`
    : retryable(session);
