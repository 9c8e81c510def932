import { mdiDotsVertical } from '@mdi/js';
import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { fire } from '../../components/element.ts';
import { icon } from '../../components/icon.ts';
import { lazy } from '../../components/lazy.ts';
import type { Route } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

const loadMenu = () => import('./chat-menu.ts');

async function openMenu(event: Event): Promise<void> {
  const menu = (event.currentTarget as Element).parentElement as HTMLElementTagNameMap['cb-chat-menu'];
  await loadMenu().then(
    () => menu.open(),
    () => fire(menu, 'hass-notification', { message: t('shell.screen_failed') }),
  );
}

/** The button stands in for the menu until that is wanted. The menu also marks an archived chat, so that loads it too. */
export function chatMenu(session: Session, id: string) {
  const chat = session.chats.known(id);
  if (!chat) return nothing;
  if (chat.archived) loadMenu().catch(() => {});
  const label = t('organise.menu');
  return keyed(
    id,
    html`<cb-chat-menu .session=${session} .chatId=${id}>
      <button class="icon-button" aria-label=${label} title=${label} @click=${openMenu}>${icon(mdiDotsVertical)}</button>
    </cb-chat-menu>`,
  );
}

export const organiseScreens = {
  search: {
    title: () => t('search.title'),
    render: lazy(
      () => import('./search.ts'),
      (session: Session) => html`<cb-search .session=${session}></cb-search>`,
    ),
  },
  archive: {
    title: () => t('organise.archive_title'),
    render: lazy(
      () => import('./chat-list.ts'),
      (session: Session) => html`<cb-archive .session=${session}></cb-archive>`,
    ),
  },
  projects: {
    title: () => t('project.all'),
    render: lazy(
      () => import('./projects.ts'),
      (session: Session) => html`<cb-projects .session=${session}></cb-projects>`,
    ),
  },
  project: {
    title: ({ projects }: Session, { id }: Route) => projects.find(id)?.name ?? t('project.all'),
    render: lazy(
      () => import('./project.ts'),
      (session: Session, { id }: Route) =>
        html`${keyed(id, html`<cb-project .session=${session} .projectId=${id}></cb-project>`)}`,
    ),
  },
  settings: {
    title: () => t('settings.title'),
    render: lazy(
      () => import('./settings.ts'),
      (session: Session) => html`<cb-settings .session=${session}></cb-settings>`,
    ),
  },
};

declare global {
  interface HTMLElementEventMap {
    'hass-notification': CustomEvent<{ message: string }>;
  }
}
