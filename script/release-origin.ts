export interface Origin {
  url: string;
  owner: string;
  /** Images are called `imagePrefix/NAME`. */
  imagePrefix: string;
}

/** Reads a git remote in any of its spellings. A user name or token in it is dropped. */
export function parseOrigin(remote: string, imagePrefix?: string): Origin {
  const address = URL.parse(remote.trim().replace(/^(?:[\w.-]+@)?([\w.-]+):(?!\/)/, 'ssh://$1/'));
  const path = address?.pathname.replace(/(\.git)?\/*$/, '') ?? '';
  const owner = path.match(/^\/([\w.-]+)(?:\/[\w.-]+)+$/)?.[1];
  if (!address?.hostname || !owner) {
    throw new Error('The repository has no public address. Pass --repository https://HOST/OWNER/NAME.');
  }
  const host = (address.protocol === 'https:' ? address.host : address.hostname).toLowerCase();
  const prefix = imagePrefix ?? (host === 'github.com' ? `ghcr.io/${owner}` : '');
  if (!/^[\w.-]+(:\d+)?(\/[\w.-]+)+\/?$/.test(prefix)) {
    throw new Error('Say where the images go, with --image-prefix REGISTRY/OWNER.');
  }
  return { url: `https://${host}${path}`, owner, imagePrefix: prefix.toLowerCase().replace(/\/$/, '') };
}
