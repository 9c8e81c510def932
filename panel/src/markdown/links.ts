const SAFE_SCHEMES = new Set(['http:', 'https:', 'mailto:']);

/** The address as the browser will read it, if it is absolute and its scheme cannot run anything. */
export function safeHref(href: string): string | undefined {
  try {
    const url = new URL(href);
    return SAFE_SCHEMES.has(url.protocol) ? url.href : undefined;
  } catch {
    return undefined;
  }
}
