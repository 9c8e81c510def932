import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { lazy } from '../../../components/lazy.ts';
import type { ChangedItem } from '../../../data/contract.ts';
import type { Session } from '../../../data/session.ts';

const preview = lazy(
  () => import('./view-preview.ts'),
  (session: Session, id: string) =>
    html`${keyed(id, html`<cb-view-preview .session=${session} .changeId=${id}></cb-view-preview>`)}`,
);

/** The views that a change alters, drawn. A change with none loads none of the code. */
export const viewPreview = (session: Session, { id, items }: { id: string; items: ChangedItem[] }) =>
  items.some(({ views }) => views) ? preview(session, id) : nothing;
