import { type Arguments, type FileRoute, urlOf } from './client.ts';
import type { Hass } from './hass.ts';

const LIFETIME_SECONDS = 30;

/** Saves what a Bridge route serves. A link carries no token, so Home Assistant signs the path for a short while. */
export async function download<R extends FileRoute>(
  { connection }: Hass,
  route: R,
  ...parts: Arguments<R>
): Promise<void> {
  const { path } = await connection.sendMessagePromise<{ path: string }>({
    type: 'auth/sign_path',
    path: urlOf(route, ...parts),
    expires: LIFETIME_SECONDS,
  });
  const link = Object.assign(document.createElement('a'), { href: path, download: '' });
  document.body.append(link);
  link.click();
  link.remove();
}
