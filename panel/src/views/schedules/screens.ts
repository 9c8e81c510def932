import { html } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { lazy } from '../../components/lazy.ts';
import type { Route } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

export const scheduleScreens = {
  schedules: {
    title: () => t('schedules.title'),
    render: lazy(
      () => import('./list.ts'),
      (session: Session) => html`<cb-schedules .session=${session}></cb-schedules>`,
    ),
  },
  schedule: {
    title: () => t('schedule.title'),
    render: lazy(
      () => import('./schedule.ts'),
      (session: Session, { id }: Route) =>
        html`${keyed(id, html`<cb-schedule .session=${session} .scheduleId=${id}></cb-schedule>`)}`,
    ),
  },
  'edit-schedule': {
    title: (_: Session, { id }: Route) => t(id ? 'schedule.edit_title' : 'schedules.new'),
    render: lazy(
      () => import('./editor.ts'),
      (session: Session, { id }: Route) =>
        html`${keyed(id, html`<cb-schedule-editor .session=${session} .scheduleId=${id}></cb-schedule-editor>`)}`,
    ),
  },
};
