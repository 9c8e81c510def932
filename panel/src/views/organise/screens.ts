import { html } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { lazy } from '../../components/lazy.ts';
import type { Route } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

export const chatMenu = lazy(
  () => import('./chat-menu.ts'),
  (session: Session, id: string) =>
    html`${keyed(id, html`<cb-chat-menu .session=${session} .chatId=${id}></cb-chat-menu>`)}`,
);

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
