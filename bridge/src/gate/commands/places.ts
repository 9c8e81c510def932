import { posix } from 'node:path';
import { isOpen } from './call.ts';

type Place = 'own' | 'stream' | 'socket' | 'disk' | 'root' | 'outside' | 'unknown';

const STREAM = /^\/dev\/(null|zero|full|std(in|out|err)|tty|fd\/\d+)$/;
const DISK = /^\/dev\/([shv]d[a-z*]|xvd|nvme|mmcblk|loop|dm-|md\d|mapper\/|disk\/|mtd|k?mem$)/;

/** A relative `cwd` starts from the call's working folder, which the hook does not show. */
export function locate(path: string, cwd: string): string {
  if (path.startsWith('/')) return posix.normalize(path);
  if (isOpen(path.charAt(0))) return path;
  return isOpen(cwd.charAt(0)) ? `${cwd}/${path}` : posix.join(cwd, path);
}

/** Takes a path from `locate`. */
export function placeOf(path: string, ownFolders: string[]): Place {
  if (isOpen(path.charAt(0)) || /^\.\.(\/|$)/.test(path)) return 'unknown';
  if (!path.startsWith('/') || ownFolders.some((folder) => `${path}/`.startsWith(`${folder}/`))) return 'own';
  if (STREAM.test(path)) return 'stream';
  if (/^\/dev\/(tcp|udp)\//.test(path)) return 'socket';
  if (DISK.test(path)) return 'disk';
  return /^\/[^\w]*$/.test(path) ? 'root' : 'outside';
}
