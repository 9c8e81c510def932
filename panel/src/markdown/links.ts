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

/** The file that a link names, relative to the workspace. Codex writes `/workspace/a.py:12` as well as `a.py#L12`. */
export function workspacePath(href: string, workspace: string): string | undefined {
  let path = href.replace(/^(file:\/\/|sandbox:)/, '').replace(/(#.*|(:\d+)+(-\d+)?)$/, '');
  try {
    path = decodeURIComponent(path);
  } catch {
    // A bare percent sign is part of the name.
  }
  path = path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : path.replace(/^\.\//, '');
  const leaves = /^[a-z][a-z\d+.-]*:|\\/i.test(path) || path.split('/').some((name) => ['', '.', '..'].includes(name));
  return leaves ? undefined : path;
}
