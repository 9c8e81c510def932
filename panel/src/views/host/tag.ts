import { css, html, nothing } from 'lit';
import { hostSelectionOf } from '../../data/host.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

/** Marks a chat or a schedule in a list. */
export const hostTag = (session: Session, id: string) =>
  hostSelectionOf(session, id) ? html`<span class="host-tag">${t('shell.host')}</span>` : nothing;

export const hostTagStyles = css`
  .host-tag {
    display: inline-block; flex: none; padding: 0 7px; border-radius: 9px; color: #fff; font-size: 12px; font-weight: 500;
    background: color-mix(in srgb, var(--cb-error) 78%, #000);
  }
`;
