import type { NewSchedule, Schedule, ToolPolicy } from './contract.ts';
import { isOn } from './policy.ts';
import { firstTiming, formOf, type TimingForm, timingOf } from './timing.ts';

/** A schedule as its editor holds it. */
export interface ScheduleDraft extends Omit<NewSchedule, 'timing' | 'condition' | 'grants'> {
  timing: TimingForm;
  condition: string;
  grants: Schedule['grants'];
}

const WEB_SEARCH = { name: 'web_search', group: 'web' } as const;
const namesWeb = (name: string) => name === WEB_SEARCH.name || name === WEB_SEARCH.group;

/** JSON is YAML too, so this text can be saved again. */
export const conditionText = (condition: Schedule['condition']) =>
  typeof condition === 'string' ? condition : condition ? JSON.stringify(condition, null, 2) : '';

export const blankDraft = (homeZone: string): ScheduleDraft => ({
  name: '',
  prompt: '',
  timing: formOf(firstTiming(homeZone, new Date())),
  target: { kind: 'new_chat', project_id: null },
  mode: 'auto',
  tool_policy: null,
  grants: [],
  time_limit_minutes: 15,
  condition: '',
  catch_up: false,
  notify: null,
});

export function draftOf(schedule: Schedule): ScheduleDraft {
  const { id, revision, description, paused, paused_by_all, next_at, last_run, created_at, ...choices } = schedule;
  return { ...choices, timing: formOf(choices.timing), condition: conditionText(choices.condition) };
}

export const requestOf = (draft: ScheduleDraft): NewSchedule => ({
  ...draft,
  timing: timingOf(draft.timing),
  condition: draft.condition.trim() ? draft.condition : null,
  grants: draft.grants.map(({ key }) => key),
});

/** Only what was edited, so that the rest stays exactly as it is stored. */
export function changesOf(before: ScheduleDraft, after: ScheduleDraft): Partial<NewSchedule> {
  const old: Record<string, unknown> = requestOf(before);
  const edited = Object.entries(requestOf(after)).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(old[name]),
  );
  return Object.fromEntries(edited);
}

/** Applies the editor's additions and removals to the grants held now, so that one revoked meanwhile stays revoked. */
export function mergedGrants(opened: Schedule, edited: string[], current: Schedule): string[] {
  const before = opened.grants.map(({ key }) => key);
  const kept = current.grants.map(({ key }) => key).filter((key) => edited.includes(key) || !before.includes(key));
  return [...new Set([...kept, ...edited.filter((key) => !before.includes(key))])];
}

/** A run searches the web only if its schedule's policy names that, so otherwise the switch shows as off. */
export function shownPolicy(policy: ToolPolicy | null): ToolPolicy {
  const shown = policy ?? { allow: [], deny: [] };
  return [...shown.allow, ...shown.deny].some(namesWeb) ? shown : { ...shown, deny: [...shown.deny, WEB_SEARCH.group] };
}

export const storedPolicy = (shown: ToolPolicy): ToolPolicy =>
  isOn(shown, WEB_SEARCH) && !shown.allow.some(namesWeb)
    ? { ...shown, allow: [...shown.allow, WEB_SEARCH.group] }
    : shown;
