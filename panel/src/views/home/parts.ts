// What the first load knows of the home's screens.
import { html } from 'lit';
import { lazy } from '../../components/lazy.ts';
import type { InboxEntry, NewChat } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';
import type { Transcript } from '../../data/transcript.ts';

export const findings = lazy(
  () => import('./findings.ts'),
  (session: Session, choices: () => NewChat) =>
    html`<cb-findings .session=${session} .choices=${choices}></cb-findings>`,
);

export const changesScreen = lazy(
  () => import('./changes.ts'),
  (session: Session) => html`<cb-home-changes .session=${session}></cb-home-changes>`,
);

export const chatChanges = lazy(
  () => import('./changes.ts'),
  (session: Session, transcript: Transcript) =>
    html`<cb-chat-changes .session=${session} .transcript=${transcript}></cb-chat-changes>`,
);

export const homeCards = {
  home_change: lazy(
    () => import('./proposed-change.ts'),
    (session: Session, entry: InboxEntry) =>
      html`<cb-proposed-change .session=${session} .entry=${entry}></cb-proposed-change>`,
  ),
  home_failure: lazy(
    () => import('./failure-notice.ts'),
    (session: Session, entry: InboxEntry) =>
      html`<cb-failure-notice .session=${session} .entry=${entry}></cb-failure-notice>`,
  ),
};
