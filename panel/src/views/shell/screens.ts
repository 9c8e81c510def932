import { html } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { lazy } from '../../components/lazy.ts';
import { needsSignIn } from '../../data/account.ts';
import type { Route } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import '../chat/chat.ts';
import { paneButton } from '../files/beside.ts';
import { changesScreen } from '../home/parts.ts';
import { chatMenu, organiseScreens } from '../organise/screens.ts';
import { scheduleScreens } from '../schedules/screens.ts';

interface Screen {
  title(session: Session, route: Route): string;
  render(session: Session, route: Route): unknown;
  /** Controls beside the title. */
  actions?(route: Route, session: Session): unknown;
}

const chat: Screen = {
  title: ({ chats }, { id }) => chats.known(id)?.title || t(id && !chats.known(id) ? 'shell.name' : 'chat.untitled'),
  render: (session, { id, item }) => html`<cb-beside .session=${session} .chatId=${id}>
    <cb-chat .session=${session} .chatId=${id} .itemId=${item}></cb-chat>
  </cb-beside>`,
  actions: ({ id }, session) => id && [paneButton(), chatMenu(session, id)],
};

const account: Screen = {
  title: ({ account }) => t(needsSignIn(account.value) ? 'shell.name' : 'account.title'),
  render: lazy(
    () => import('../account/account.ts'),
    (session) => html`<cb-account .session=${session}></cb-account>`,
  ),
};

const inbox: Screen = {
  title: () => t('inbox.title'),
  render: lazy(
    () => import('../inbox/inbox.ts'),
    (session) => html`<cb-inbox .session=${session}></cb-inbox>`,
  ),
};

const changes: Screen = { title: () => t('home_changes.title'), render: changesScreen };

const notes: Screen = {
  title: () => t('notes.title'),
  render: lazy(
    () => import('../notes/notes.ts'),
    (session) => html`<cb-notes .session=${session}></cb-notes>`,
  ),
};

const security: Screen = {
  title: () => t('security.title'),
  render: lazy(
    () => import('../security/security.ts'),
    (session, { id }) => html`<cb-security .session=${session} .tab=${id}></cb-security>`,
  ),
};

const extensions: Screen = {
  title: () => t('extensions.title'),
  render: lazy(
    () => import('../extensions/extensions.ts'),
    (session, { id, item }) => html`<cb-extensions .session=${session} .tab=${id} .projectId=${item}></cb-extensions>`,
  ),
};

const abilities: Screen = {
  title: () => t('abilities.title'),
  render: lazy(
    () => import('../abilities/abilities.ts'),
    (session) => html`<cb-abilities .session=${session}></cb-abilities>`,
  ),
};

const chatTools: Screen = {
  title: () => t('policy.chat_title'),
  render: lazy(
    () => import('../security/tools.ts'),
    (session, { id }) => html`${keyed(id, html`<cb-chat-tools .session=${session} .chatId=${id}></cb-chat-tools>`)}`,
  ),
};

const SCREENS = new Map<string, Screen>(
  Object.entries({
    chat,
    account,
    inbox,
    changes,
    notes,
    security,
    extensions,
    abilities,
    'chat-tools': chatTools,
    ...organiseScreens,
    ...scheduleScreens,
  }),
);

export function screenFor(session: Session, route: Route): Screen {
  const screen = SCREENS.get(route.screen) ?? chat;
  // Old chats stay readable when signed out; a new one starts with signing in.
  return screen === chat && !route.id && needsSignIn(session.account.value) ? account : screen;
}
