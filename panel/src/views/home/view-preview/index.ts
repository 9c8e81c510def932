import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { lazy } from '../../../components/lazy.ts';
import type { ChangedItem } from '../../../data/contract.ts';
import type { Session } from '../../../data/session.ts';

const preview = lazy(
  () => import('./view-preview.ts'),
  (session: Session, id: string, showsTooMuch: boolean) =>
    keyed(
      id,
      html`<cb-view-preview .session=${session} .changeId=${id} .showsTooMuch=${showsTooMuch}></cb-view-preview>`,
    ),
);

/** The views that a change alters, drawn. A change with none loads none of the code. */
export function viewPreview(session: Session, { id, items }: { id: string; items: ChangedItem[] }, leftOut: number[]) {
  if (!items.some(({ views }) => views)) return nothing;
  const showsTooMuch = leftOut.some((place) => ['dashboard', 'file'].includes(items[place]?.kind ?? ''));
  return preview(session, id, showsTooMuch);
}
