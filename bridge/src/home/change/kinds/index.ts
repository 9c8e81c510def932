import type { Draft } from '../drafts.ts';
import type { Step } from '../steps.ts';
import { dashboardKind } from './dashboard.ts';
import { wholeDashboardKind } from './dashboard-whole.ts';
import { deviceKind } from './device.ts';
import { energyKind } from './energy.ts';
import { entityKind } from './entity.ts';
import { fileKind } from './file.ts';
import { helperKind } from './helper.ts';
import { integrationKind } from './integration.ts';
import type { Kind } from './kind.ts';
import { newPlaceKinds, placeKind } from './place.ts';
import { removalKind } from './removal.ts';
import { yamlKind } from './yaml.ts';

/** In the order in which they are applied: what others refer to comes first. */
export const KINDS: Kind[] = [
  ...newPlaceKinds,
  placeKind,
  deviceKind,
  entityKind,
  helperKind,
  fileKind,
  yamlKind,
  dashboardKind,
  wholeDashboardKind,
  energyKind,
  removalKind,
  integrationKind,
];

export function kindOf({ store }: Pick<Step, 'store'>): Kind {
  const kind = KINDS.find((each) => each.store === store);
  if (!kind) throw new Error(`There is no kind of change called ${store}.`);
  return kind;
}

export const kindOfDraft = (draft: Draft): Kind => ('step' in draft ? kindOf(draft.step) : yamlKind);
