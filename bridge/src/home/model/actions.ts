import type { Result } from '../../link/wire/requests.ts';

export type Actions = Result<'get_services'>;

export function descriptionOf(actions: Actions, action: string) {
  const [domain = '', name = ''] = action.split('.');
  const offered = Object.hasOwn(actions, domain) ? actions[domain] : undefined;
  return offered && Object.hasOwn(offered, name) ? offered[name] : undefined;
}
