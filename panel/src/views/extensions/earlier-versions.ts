import { html, nothing } from 'lit';
import { revealed } from '../../components/exact-text.ts';
import type { InstructionsSnapshot } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { formatSize } from '../files/size.ts';
import { button } from './parts.ts';

interface Versions {
  snapshots: InstructionsSnapshot[];
  restore(snapshotId: string): unknown;
  busy: boolean;
  /** Restoring would lose what has been typed. */
  editing?: boolean;
}

export function versionRows(session: Session, { snapshots, restore, busy, editing }: Versions) {
  const hass = session.hass();
  return html`<ul class="rows">${snapshots.map(
    ({ id, replaced_at, size, start }) => html`<li class="row">
      <div class="grow">
        <p class="truncate" dir="auto">${start ? revealed(start) : t('instructions.empty')}</p>
        <small>${t('instructions.replaced', { when: formatDateTime(replaced_at, hass) })} · ${formatSize(size, hass.locale.language)}</small>
      </div>
      ${button(t('instructions.restore'), () => restore(id), editing || busy)}
    </li>`,
  )}</ul>`;
}

/** The card below the editor of an AGENTS.md or a skill. */
export function earlierVersions(session: Session, versions: Versions) {
  if (!versions.snapshots.length) return nothing;
  return html`<section class="card">
    <div><h2>${t('instructions.earlier')}</h2>${versions.editing ? html`<small>${t('instructions.restore_blocked')}</small>` : nothing}</div>
    ${versionRows(session, versions)}
  </section>`;
}
