import type { Feed } from '../events/feed.ts';
import { Home } from '../link/home.ts';

interface Parts {
  feed: Feed;
}

/** Wires the link to the home, and the tools that use it. Routes may call what this returns. */
export function wireHome(parts: Parts) {
  const home = new Home(parts.feed);
  return { home };
}
