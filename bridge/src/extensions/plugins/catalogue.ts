// Reads the two files that describe a marketplace and a plugin. Both are a stranger's.
import { posix } from 'node:path';
import * as z from 'zod';
import { PluginName } from '../../contract/extensions.ts';
import { Refusal } from '../../contract/refusal.ts';
import { isPlainName, joinPath } from '../../files/confined.ts';
import { MIB } from '../../workspaces/quota.ts';
import type { Repository, TreeEntry } from './repository.ts';

const CATALOGUES = ['.agents/plugins/marketplace.json', '.claude-plugin/marketplace.json'];
export const MANIFEST = '.codex-plugin/plugin.json';
export const MANIFESTS = [MANIFEST, '.claude-plugin/plugin.json', 'plugin.json'];
const MAX_CATALOGUE_BYTES = 16 * MIB;
const MAX_MANIFEST_BYTES = 64 * 1024;
const MAX_PLUGINS = 20_000;

/** Where a plugin's files are: in the marketplace's own repository, as the tree `id`, or in another at `url`. */
export interface PluginSource {
  path: string;
  id?: string;
  url?: string;
  ref?: string | undefined;
}

const label = (length: number) =>
  z
    .string()
    .catch('')
    .transform((text) =>
      text
        .slice(0, length)
        .replace(/[\s\p{Cc}\p{Cf}\p{Cs}]+/gu, ' ')
        .trim(),
    );
const Folder = z
  .string()
  .max(500)
  .transform((path) => posix.normalize(path).replace(/^\.\/?$|\/$/, ''))
  .refine((path) => !path || path.split('/').every(isPlainName));
const Ref = z.string().regex(/^[\w./+-]{1,200}$/);
const remote = { path: Folder.default(''), ref: Ref.optional(), sha: Ref.optional() };
const Source = z.union([
  Folder.transform((path) => ({ path })),
  z.object({ source: z.literal('local'), path: Folder }),
  z.object({ url: z.url({ protocol: /^https$/ }).max(2000), ...remote }),
  z
    .object({ source: z.literal('github'), repo: z.string().regex(/^[\w.-]+\/[\w.-]+$/), ...remote })
    .transform(({ repo, ...rest }) => ({ ...rest, url: `https://github.com/${repo}.git` })),
]);
const Entry = z.object({ name: PluginName, description: label(500), category: label(60), source: Source });
const Catalogue = z.object({ name: label(100), plugins: z.array(z.unknown()).max(MAX_PLUGINS) });
export const Manifest = z.looseObject({ description: label(500), version: label(40) });

export function jsonOf(content: Buffer | undefined): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(content));
  } catch {
    return undefined;
  }
}

const firstFile = (tree: Map<string, TreeEntry>, paths: string[], maxBytes: number) =>
  paths.map((path) => tree.get(path)).find((entry) => entry?.kind === 'file' && entry.size <= maxBytes);

export async function readCatalogue(repository: Repository) {
  const tree = await repository.entries();
  const index = firstFile(tree, CATALOGUES, MAX_CATALOGUE_BYTES);
  const [file] = index ? await repository.withContents([index]) : [];
  const { data } = Catalogue.safeParse(jsonOf(file?.content));
  if (!data) {
    const message = `That repository is not a marketplace. It needs a valid ${CATALOGUES[0]} of at most 16 MiB and 20,000 plugins.`;
    throw new Refusal(400, 'not_a_marketplace', message);
  }

  function locate(source: z.infer<typeof Source>): PluginSource | undefined {
    const { path } = source;
    if ('url' in source) return { path, url: source.url, ref: source.sha ?? source.ref };
    if (!path) return { path, id: repository.head };
    const folder = tree.get(path);
    return folder?.kind === 'folder' ? { path, id: folder.id } : undefined;
  }

  const plugins = new Map<string, Omit<z.infer<typeof Entry>, 'source'> & { source: PluginSource }>();
  for (const listed of data.plugins) {
    const entry = Entry.safeParse(listed).data;
    const source = entry && locate(entry.source);
    if (source && !plugins.has(entry.name)) plugins.set(entry.name, { ...entry, source });
  }

  // Many catalogues leave the description to each plugin's own manifest.
  const undescribed = [...plugins.values()].flatMap((plugin) => {
    const paths = MANIFESTS.map((path) => joinPath(plugin.source.path, path));
    const manifest = !plugin.description && !plugin.source.url && firstFile(tree, paths, MAX_MANIFEST_BYTES);
    return manifest ? [{ plugin, manifest }] : [];
  });
  const manifests = await repository.withContents(undescribed.map(({ manifest }) => manifest));
  undescribed.forEach(({ plugin }, at) => {
    plugin.description = Manifest.safeParse(jsonOf(manifests[at]?.content)).data?.description ?? '';
  });
  return { name: data.name, plugins: [...plugins.values()], skipped: data.plugins.length - plugins.size };
}
