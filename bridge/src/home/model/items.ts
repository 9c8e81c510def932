// The things that configure the home, each with the entity that it makes.

import { Refusal } from '../../contract/refusal.ts';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { HELPER_KINDS, YAML_KINDS } from '../../link/wire/kinds.ts';
import type { Result } from '../../link/wire/requests.ts';
import type { Config } from './config.ts';
import type { HomeFiles, SourceItem } from './home-files.ts';
import { entityFinder, templateNameOf } from './item-entities.ts';
import type { Overlay } from './overlay.ts';

export { HELPER_KINDS, YAML_KINDS };
export type YamlKind = (typeof YAML_KINDS)[number];

export interface Sources {
  home: Home;
  files: HomeFiles;
  /** The files that the proposal in hand would write. */
  overlay?: Overlay;
}

export interface Item extends SourceItem {
  name: string;
  /** Absent for what template entities share, and when Home Assistant has not loaded the item. */
  entity_id: string | undefined;
}

export function itemsIn(sources: SourceItem[], snapshot: HomeSnapshot): Item[] {
  const finders = new Map(
    [...new Set(sources.map(({ kind }) => kind))].map((kind) => [kind, entityFinder(kind, snapshot)]),
  );
  return sources.map((source) => {
    const { kind, ref, config } = source;
    const name = kind === 'template' ? templateNameOf(config) : String(config.alias ?? config.name ?? ref);
    return { ...source, name, entity_id: finders.get(kind)?.(source) };
  });
}

/** Every automation, script, scene and template entity in the files, and a sentence for each file left out. */
export async function allItems({ files }: Sources, snapshot: HomeSnapshot) {
  const listings = await Promise.all(YAML_KINDS.map((kind) => files.listing(kind)));
  const sources = listings.flatMap(({ items }) => items);
  return { items: itemsIn(sources, snapshot), problems: [...new Set(listings.flatMap(({ problems }) => problems))] };
}

export const whereIs = ({ file, line }: SourceItem) => `${file}:${line}`;

/** Whether a line of a file lies in one of these items. A line whose number is masked lies in none. */
export function isAmong(items: SourceItem[]) {
  const spans = items.map(({ file, line, text }) => ({
    file,
    from: line,
    to: line + text.trimEnd().split('\n').length,
  }));
  return ({ file, line }: { file: string; line: number | string }) =>
    typeof line === 'number' && spans.some((span) => span.file === file && span.from <= line && line <= span.to);
}

export interface Dashboard {
  id: string;
  name: string;
  mode: string;
  /** Null for one that Home Assistant generates. */
  config: Config | null;
  /** Its settings. The default dashboard has none until it is taken over. */
  entry: Result<'lovelace/dashboards/list'>[number] | undefined;
}

export async function dashboardsOf(home: Pick<Home, 'command' | 'works'>): Promise<Dashboard[]> {
  if (!home.works('lovelace/dashboards/list', 'lovelace/config')) return [];
  const entries = await home.command({ type: 'lovelace/dashboards/list' });
  const hasDefault = entries.some(({ url_path }) => url_path === 'lovelace');
  const all = hasDefault ? entries : [{ url_path: 'lovelace', title: 'Overview', mode: 'storage' }, ...entries];
  return Promise.all(
    all.map(async ({ url_path: id, title, mode }) => {
      const url_path = id === 'lovelace' && !hasDefault ? null : id;
      const config = await home.command({ type: 'lovelace/config', url_path }).catch((error) => {
        if (error instanceof Refusal && !error.code.startsWith('home_')) return null;
        throw error;
      });
      return { id, name: title, mode, config, entry: entries.find((each) => each.url_path === id) };
    }),
  );
}
