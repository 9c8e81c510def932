const ROOT = '/codex';

/** The first segment names a screen; the second, what it shows. */
export interface Route {
  screen: string;
  id?: string;
  /** A message to show within a chat. */
  item?: string;
}

export function parseRoute(path: string): Route {
  // An id goes into API paths, so nothing but an id's own characters is let through.
  const [, screen = 'chat', id, item] = /^\/([a-z-]+)(?:\/([\w-]+))?(?:\/([\w-]+))?\/?$/.exec(path) ?? [];
  return { screen, id, item };
}

/** Home Assistant turns a click on a link to one of these into navigation without a page load. */
export const paths = {
  newChat: ROOT,
  chat: (id: string) => `${ROOT}/chat/${id}`,
  chatTools: (id: string) => `${ROOT}/chat-tools/${id}`,
  search: `${ROOT}/search`,
  archive: `${ROOT}/archive`,
  projects: `${ROOT}/projects`,
  project: (id: string) => `${ROOT}/project/${id}`,
  settings: `${ROOT}/settings`,
  inbox: `${ROOT}/inbox`,
  changes: `${ROOT}/changes`,
  schedules: `${ROOT}/schedules`,
  schedule: (id: string) => `${ROOT}/schedule/${id}`,
  editSchedule: (id = '') => `${ROOT}/edit-schedule/${id}`,
  notes: `${ROOT}/notes`,
  security: (tab = 'overview') => `${ROOT}/security/${tab}`,
  extensions: (tab = 'servers', projectId = '') => `${ROOT}/extensions/${tab}${projectId && `/${projectId}`}`,
  abilities: `${ROOT}/abilities`,
  account: `${ROOT}/account`,
  integration: '/config/integrations/integration/codex_bridge',
};

export function navigate(path: string, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', path);
  window.dispatchEvent(new CustomEvent('location-changed', { detail: { replace } }));
}
