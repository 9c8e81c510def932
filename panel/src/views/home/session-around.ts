import { Session } from '../../data/session.ts';

/** For an element inside Markdown, which is handed nothing but text. */
export function sessionAround(element: Element): Session | undefined {
  const root = element.getRootNode();
  if (!(root instanceof ShadowRoot)) return undefined;
  const { host } = root;
  return 'session' in host && host.session instanceof Session ? host.session : sessionAround(host);
}
