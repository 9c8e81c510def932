// Places within a dashboard's content.
import { type Config, isConfig } from './config.ts';

export type Path = (string | number)[];

/** The keys whose lists hold parts that can be addressed. */
export const PART_LISTS = new Set(['views', 'sections', 'cards', 'badges']);

export const valueAt = (config: unknown, path: Path): unknown =>
  path.reduce((value, key) => (value as Record<string | number, unknown> | undefined)?.[key], config);

export const viewsOf = (config: Config | null): Config[] =>
  Array.isArray(config?.views) ? config.views.map((view) => (isConfig(view) ? view : {})) : [];

export const nameOfView = (view: Config, index: number): string => String(view.title ?? view.path ?? index + 1);

export const holdsMask = (value: unknown): boolean => /\[(?:hidden|redacted)\]/.test(JSON.stringify(value) ?? '');

/** Each view, section, card and badge, however deep, the outer first. */
export function* partsIn(owner: unknown, path: Path = []): Generator<{ part: unknown; path: Path }> {
  for (const [key, list] of isConfig(owner) ? Object.entries(owner) : []) {
    if (!PART_LISTS.has(key) || !Array.isArray(list)) continue;
    for (const [index, part] of list.entries()) {
      yield { part, path: [...path, key, index] };
      yield* partsIn(part, [...path, key, index]);
    }
  }
}
