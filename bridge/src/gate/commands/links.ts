import { posix } from 'node:path';
import { locate } from './places.ts';

const MAX_HOPS = 8;

/** The links that a command makes. Paths come from `locate`. */
export class Links {
  readonly #targets = new Map<string, string>();

  add(path: string, target: string): void {
    this.#targets.set(path, locate(target, posix.dirname(path)));
  }

  remove(path: string): void {
    this.#targets.delete(path);
  }

  follow(path: string, hops = MAX_HOPS): string {
    if (hops === 0) return path;
    for (const [link, target] of this.#targets) {
      if (`${path}/`.startsWith(`${link}/`)) return this.follow(target + path.slice(link.length), hops - 1);
    }
    return path;
  }
}
