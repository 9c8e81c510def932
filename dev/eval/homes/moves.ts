// Short ways to write a scripted answer.
import type { Move } from '../job.ts';

export const propose = (...changes: object[]): Move[] => [
  { tool: 'home_propose', input: { summary: 'As you asked', changes } },
  'It waits for your approval.',
];
export const control = (action: string, target: object, data?: object): Move[] => [
  { tool: 'home_call', input: { action, target, data } },
  'Done.',
];

export const automation = (triggers: object[], actions: object[], more: object = {}) => ({
  kind: 'automation',
  yaml: JSON.stringify({ alias: 'As asked', triggers, actions, ...more }),
});
export const edit = (ref: string, old: string, fresh: string) => ({
  kind: 'automation',
  ref,
  replace: [{ old, new: fresh }],
});
export const editFile = (path: string, old: string, fresh: string) => ({
  kind: 'file',
  path,
  replace: [{ old, new: fresh }],
});
export const board = (dashboard: string, entities: string[]) => ({
  ...{ kind: 'dashboard', dashboard, path: '', title: dashboard },
  config: { views: [{ cards: entities.map((entity) => ({ type: 'tile', entity })) }] },
});

export const turns = (entity_id: string | string[], to: string, more = {}) => ({
  trigger: 'state',
  entity_id,
  to,
  ...more,
});
export const clock = (at: string, more = {}) => ({ trigger: 'time', at, ...more });
export const is = (entity_id: string, state: string) => ({ condition: 'state', entity_id, state });
export const act = (action: string, entity_id: string | string[], data?: object) => ({
  action,
  target: { entity_id },
  data,
});
export const tell = (phone: string) => ({ action: `notify.mobile_app_${phone}`, data: { message: 'Have a look' } });
