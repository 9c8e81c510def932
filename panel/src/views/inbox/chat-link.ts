import { html } from 'lit';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

export const chatLink = ({ chats }: Session, id: string) =>
  html`<a href=${paths.chat(id)} dir="auto">${chats.find(id)?.title || t('inbox.open_chat')}</a>`;
