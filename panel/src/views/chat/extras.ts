// What surrounds the composer, loaded after what is needed to read and send.
import { html } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { lazy } from '../../components/lazy.ts';
import type { OpenChat } from '../../data/open-chat.ts';
import type { Session } from '../../data/session.ts';

export const queue = lazy(
  () => import('./queue.ts'),
  (session: Session, chatId: string, done: () => void) =>
    keyed(chatId, html`<cb-queue hidden .session=${session} .chatId=${chatId} @done=${done}></cb-queue>`),
);

export const meters = lazy(
  () => import('./meters.ts'),
  (session: Session, chatId: string | undefined) =>
    keyed(chatId, html`<cb-meters .session=${session} .chatId=${chatId}></cb-meters>`),
);

export const proposal = lazy(
  () => import('./proposal.ts'),
  (text: string) => html`<cb-proposal .text=${text}></cb-proposal>`,
);

export const carryOut = lazy(
  () => import('./proposal.ts'),
  (session: Session, open: OpenChat) => html`<cb-carry-out hidden .session=${session} .open=${open}></cb-carry-out>`,
);
