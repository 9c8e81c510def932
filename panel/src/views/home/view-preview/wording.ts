import type { Hass } from '../../../data/hass.ts';
import { t } from '../../../strings/index.ts';
import { MAX_CARDS, type SafeView, type Told } from './safe-view.ts';
import type { Device } from './screen.ts';
import { nameIn } from './stage.ts';

const NAMED = 8;

function firstFew(names: string[]): string {
  const more = names.length - NAMED;
  return names.slice(0, NAMED).join(', ') + (more > 0 ? ` ${t('home_changes.and_more', { count: more })}` : '');
}

/** What a screen reader says in place of the drawing: what changed, and then the rest. */
export function summaryOf({ told }: SafeView, title: string, device: Device, hass: Hass): string {
  const names = (parts: Told[]) =>
    firstFew(parts.map(({ type, subject }) => (subject ? `${nameIn(hass, subject)} (${type})` : type)));
  const changed = told.filter(({ isChanged }) => isChanged);
  const rest = told.filter(({ isChanged }) => !isChanged);
  return [
    t(`view_preview.summary.${device}`, { title }),
    changed.length ? t('view_preview.summary.changed', { names: names(changed) }) : '',
    rest.length
      ? t(changed.length ? 'view_preview.summary.rest' : 'view_preview.summary.all', { names: names(rest) })
      : '',
    told.length ? '' : t('view_preview.empty'),
  ]
    .filter(Boolean)
    .join(' ');
}

/** What stands under the drawing. */
export function captionOf(view: SafeView, { states }: Hass): string {
  const missing = [...view.newEntities].filter((id) => !states[id]);
  return [
    t(view.told.length ? 'view_preview.inert' : 'view_preview.empty'),
    view.hasChanges ? t('view_preview.outlined') : '',
    missing.length ? t('view_preview.missing', { names: firstFew(missing) }) : '',
    view.isCut ? t('view_preview.cut', { count: MAX_CARDS }) : '',
  ]
    .filter(Boolean)
    .join(' ');
}

/** How the drawing differs from the real view, where a placeholder does not show it. */
export function differencesOf(view: SafeView): string[] {
  const leftOut = [...view.leftOut].map(([name, addresses]) =>
    addresses.size ? `${name} (${firstFew([...addresses])})` : name,
  );
  return [
    view.hasTemplates ? t('view_preview.templates') : '',
    view.hasUnjudgedConditions ? t('view_preview.unjudged') : '',
    leftOut.length ? t('view_preview.left_out', { names: leftOut.join(', ') }) : '',
  ].filter(Boolean);
}
