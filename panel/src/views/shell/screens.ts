import { html } from 'lit';
import { until } from 'lit/directives/until.js';
import { needsSignIn } from '../../data/account.ts';
import type { Route } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import '../chat/chat.ts';

interface Screen {
  title(session: Session, route: Route): string;
  render(session: Session, route: Route): unknown;
}

const loadFailed = () => html`<div class="hero" role="alert">
  <p>${t('shell.screen_failed')}</p>
  <button class="button" @click=${() => location.reload()}>${t('shell.reload')}</button>
</div>`;

/** Keeps a screen's code out of the first load. */
function lazy(load: () => Promise<unknown>, render: Screen['render']): Screen['render'] {
  let loaded = false;
  return (session, route) => {
    if (loaded) return render(session, route);
    const ready = () => {
      loaded = true;
      return render(session, route);
    };
    return until(load().then(ready, loadFailed));
  };
}

const chat: Screen = {
  title: ({ chats }, { id }) => (id && chats.find(id)?.title) || t(id ? 'shell.name' : 'chat.untitled'),
  render: (session, { id }) => html`<cb-chat .session=${session} .chatId=${id}></cb-chat>`,
};

const account: Screen = {
  title: ({ account }) => t(needsSignIn(account.value) ? 'shell.name' : 'account.title'),
  render: lazy(
    () => import('../account/account.ts'),
    (session) => html`<cb-account .session=${session}></cb-account>`,
  ),
};

const SCREENS = new Map(Object.entries({ chat, account }));

export function screenFor(session: Session, route: Route): Screen {
  const screen = SCREENS.get(route.screen) ?? chat;
  // Old chats stay readable when signed out; a new one starts with signing in.
  return screen === chat && !route.id && needsSignIn(session.account.value) ? account : screen;
}
