import { html } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { lazy } from '../../components/lazy.ts';
import type { InboxEntry } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';
import { homeCards } from '../home/parts.ts';

type Card = (session: Session, entry: InboxEntry) => unknown;

const approval: Card = lazy(
  () => import('./approval.ts'),
  (session, entry) => html`<cb-approval .session=${session} .entry=${entry}></cb-approval>`,
);

const question: Card = lazy(
  () => import('./question.ts'),
  (session, entry) => html`<cb-question .session=${session} .entry=${entry}></cb-question>`,
);

const scheduleResult: Card = lazy(
  () => import('../schedules/result.ts'),
  (session, entry) => html`<cb-schedule-result .session=${session} .entry=${entry}></cb-schedule-result>`,
);

/** A card for each kind of inbox entry. It fetches its own details, and shows in the inbox and in the entry's chat. */
const CARDS = new Map(Object.entries({ approval, question, schedule_result: scheduleResult, ...homeCards }));

export const cardFor: Card = (session, entry) =>
  CARDS.get(entry.kind)?.(session, entry) ?? html`<cb-callout>${entry.title}</cb-callout>`;

/** Oldest first, so that a newcomer never slides under a finger that is about to approve. */
export const eachEntry = (entries: InboxEntry[], render: (entry: InboxEntry) => unknown) =>
  repeat([...entries].reverse(), ({ id }) => id, render);
