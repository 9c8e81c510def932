// Who names an entity, a device, an area, a floor or a label, once a batch has been applied.
import { type Config, isConfig, isTemplate, listed } from '../../model/config.ts';
import { dashboardsOf, isAmong, YAML_KINDS } from '../../model/items.ts';
import { foldedName } from '../../model/places.ts';
import { referencesOf, type Subject } from '../../model/references.ts';
import { oldIdsIn } from '../../model/renames.ts';
import { unlessRefused } from '../follow-renames.ts';
import { contentOf } from '../kinds/dashboard-whole.ts';
import type { Reach } from '../kinds/kind.ts';
import { nameOf, type Step } from '../steps.ts';

type User = Subject & { place: string };

const MOST_ASKED = 200;
const TARGET_KEY = /^(area|floor|label|device)_id$/;
const CARD_KEY = /^(area|floor)s?$/;
const FILTER_KEY = /^(area|floor|label)$/;

/** What the index does not see: a card's own fields, data, and a name that a template compares. */
function* writtenIn(value: unknown, isCard: boolean, key = '', parent = ''): Generator<[string, string]> {
  if (Array.isArray(value)) for (const each of value) yield* writtenIn(each, isCard, key, parent);
  if (isConfig(value)) for (const [name, inner] of Object.entries(value)) yield* writtenIn(inner, isCard, name, key);
  if (typeof value !== 'string') return;
  const own = isCard ? (/^(?:in|ex)clude$/.test(parent) ? FILTER_KEY : CARD_KEY).exec(key) : null;
  const [, registry] = TARGET_KEY.exec(key) ?? own ?? [];
  if (registry) yield [registry, value];
  for (const [, compared = ''] of isTemplate(value) ? value.matchAll(/\b(area|floor|label)(?:_name|_id|s)\b/g) : []) {
    for (const [, , word = ''] of value.matchAll(/(["'])(.*?)\1/g)) yield [compared, word];
  }
}

async function usersAfter(steps: Step[], { home, files }: Reach) {
  const items = (await Promise.all(YAML_KINDS.map((kind) => files.list(kind)))).flat();
  const edits = steps.flatMap((step) => (step.store === 'yaml' ? step.edit : []));
  const edited = new Set(edits.map(({ kind, ref }) => `${kind} ${ref}`));
  const users: User[] = [
    ...items.flatMap(({ kind, ref, config, file, line }) =>
      edited.has(`${kind} ${ref}`)
        ? []
        : { kind, config, place: placeOf(kind, config.alias ?? config.name, file, line) },
    ),
    ...edits.flatMap((edit) =>
      edit.afterConfig
        ? { kind: edit.kind, config: edit.afterConfig, place: placeOf(edit.kind, nameOf(edit), edit.file, edit.line) }
        : [],
    ),
  ];
  const dashboards = new Map((await dashboardsOf(home)).map(({ id, name, config }) => [id, { name, config }]));
  for (const { dashboard, after } of steps.filter((step) => step.store === 'whole_dashboard')) {
    const name = String(after?.title ?? dashboards.get(dashboard)?.name ?? dashboard);
    dashboards.set(dashboard, { name, config: contentOf(after) });
  }
  for (const [id, { name, config }] of dashboards) {
    const own = steps.flatMap((step) => (step.store === 'dashboard' && step.target.dashboard === id ? step : []));
    const rest = own.reduce(
      (text, { before }) => (before ? text.replace(JSON.stringify(before), '{}') : text),
      JSON.stringify(config ?? {}),
    );
    const parts: Config[] = [JSON.parse(rest), ...own.flatMap(({ after }) => after ?? [])];
    users.push(...parts.map((part) => ({ kind: 'dashboard', config: part, place: `the dashboard “${name}”` })));
  }
  return { items, users };
}

const placeOf = (kind: string, name: unknown, file: string, line: number) =>
  typeof name === 'string' ? `the ${kind} “${name}”` : `${file}, line ${line}`;

export class Users {
  /** By kind of id, and then by the id or name that is written. */
  readonly #places = new Map<string, Map<string, Set<string>>>();

  /** Only the `entityIds` are sought beyond items, macros and dashboards. */
  static async after(steps: Step[], entityIds: string[], reach: Reach): Promise<Users> {
    const { home } = reach;
    const [found, { items, users }] = [new Users(), await usersAfter(steps, reach)];
    const macros = await home.operation('macro_references', {});
    const named = await referencesOf(home, users);
    for (const [at, { kind, config, place }] of users.entries()) {
      for (const { kind, id } of named[at] ?? []) found.add(kind, id, place);
      for (const [registry, word] of writtenIn(config, kind === 'dashboard')) found.add(registry, word, place);
    }
    for (const { file, references } of macros) for (const { kind, id } of references) found.add(kind, id, file);

    const isInItem = isAmong(items);
    for (let from = 0; from < entityIds.length; from += MOST_ASKED) {
      const entity_ids = entityIds.slice(from, from + MOST_ASKED);
      const { entries, lines, in_hidden } = await home.operation('entity_mentions', { entity_ids });
      const mentions = [
        ...lines.flatMap((each) => (isInItem(each) ? [] : { ...each, place: `${each.file}, line ${each.line}` })),
        ...entries.map(({ title, ids }) => ({ ids, place: `the settings of “${title}”` })),
        { ids: in_hidden, place: 'something that is hidden from Codex' },
      ];
      for (const { ids, place } of mentions) for (const id of ids) found.add('entity', id, place);
    }
    const energy = entityIds.length > 0 && (await home.command({ type: 'energy/get_prefs' }).catch(unlessRefused));
    for (const id of oldIdsIn(energy, new Map(entityIds.map((id) => [id, id])))) {
      found.add('entity', id, 'the energy settings');
    }
    return found;
  }

  add(kind: string, id: string, place: string): void {
    const byId = this.#places.get(kind) ?? new Map<string, Set<string>>();
    this.#places.set(kind, byId.set(id, (byId.get(id) ?? new Set<string>()).add(place)));
  }

  of(kind: string, ids: unknown): string[] {
    return [...new Set(listed(ids).flatMap((id) => [...(this.#places.get(kind)?.get(String(id)) ?? [])]))];
  }

  /** Those that go by one of a place's names, and not by its id. */
  byName(registry: string, names: unknown[], id: string): string[] {
    const wanted = new Set(names.map((name) => foldedName(String(name))));
    const written = [...(this.#places.get(registry)?.keys() ?? [])];
    return this.of(
      registry,
      written.filter((word) => word !== id && wanted.has(foldedName(word))),
    );
  }
}
