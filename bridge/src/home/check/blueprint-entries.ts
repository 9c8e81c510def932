// Blueprints for `home_config`, each with its inputs and the items that use it.
import { posix } from 'node:path';
import { type Config, isConfig } from '../model/config.ts';
import { itemsIn, type Sources, whereIs } from '../model/items.ts';
import { bounded, compact, pageOf } from '../results.ts';

const DOMAINS = ['automation', 'script', 'template'] as const;

/** Inputs may stand in sections. */
const inputNames = (inputs: unknown): string[] =>
  Object.entries(isConfig(inputs) ? inputs : {}).flatMap(([name, each]) =>
    isConfig(each) && isConfig(each.input) ? Object.keys(each.input) : name,
  );

export async function blueprintEntries({ home, files }: Sources) {
  const snapshot = await home.snapshot();
  const lists = DOMAINS.map(async (domain) => {
    const [blueprints, items] = await Promise.all([
      home.command({ type: 'blueprint/list', domain }),
      files.list(domain),
    ]);
    const users = itemsIn(items, snapshot).flatMap((item) => {
      const { ref: id, name, entity_id, config } = item;
      if (!isConfig(config.use_blueprint)) return [];
      const { path, input } = config.use_blueprint;
      const row: Config = compact({ id, name, entity_id, source: whereIs(item), input });
      return { path: posix.normalize(String(path)), row };
    });
    return Object.entries(blueprints).map(([id, { metadata, error }]) => {
      const own = users.flatMap(({ path, row }) => (path === id ? row : []));
      const [file, inputs] = [`blueprints/${domain}/${id}`, inputNames(metadata?.input)];
      return {
        row: { id, name: metadata?.name, domain, file, inputs, users: own.length, error },
        whole: (offset: number) => ({
          ...(bounded(metadata, 10_000) as Config),
          used_by: pageOf(own, { offset, maxChars: 5000 }),
        }),
      };
    });
  });
  return (await Promise.all(lists)).flat();
}
