// What other screens show of host access. The rest loads only where it is turned on.
import { html, nothing } from 'lit';
import { lazy } from '../../components/lazy.ts';
import { hostSelectionOf } from '../../data/host.ts';
import type { Session } from '../../data/session.ts';

const banner = lazy(
  () => import('./banner.ts'),
  (session: Session, id: string) => html`<cb-host-banner .session=${session} .chatId=${id}></cb-host-banner>`,
);

export const hostBanner = (session: Session, chatId = '') =>
  hostSelectionOf(session, chatId) ? banner(session, chatId) : nothing;
