import { parseDocument } from 'yaml';
import { MASK } from '../../../secrets/redact.ts';
import type { Config } from '../../model/config.ts';
import type { ItemKind, SourceItem } from '../../model/home-files.ts';
import { entityFinder, makes, registeredEntityOf } from '../../model/item-entities.ts';
import { HELPER_KINDS } from '../../model/items.ts';
import { readStored } from '../../model/stored.ts';
import { type Draft, type Sources, type StoredDraft, slip, verbOf, withoutNulls, type YamlDraft } from '../drafts.ts';
import type { HelperChange } from './helper.ts';
import type { YamlChange } from './yaml.ts';

const HASHED = /^@\d+-(\w+)$/;

type Listing = { items: SourceItem[]; entityOf: ReturnType<typeof entityFinder> };
const listings = new WeakMap<Sources, Map<ItemKind, Listing>>();

/** Each proposal has its own sources, and lists a kind once however many changes it holds. */
async function listingOf(kind: ItemKind, sources: Sources): Promise<Listing> {
  const known = listings.get(sources) ?? new Map<ItemKind, Listing>();
  const listing = known.get(kind) ?? {
    items: await sources.files.list(kind),
    entityOf: entityFinder(kind, sources.snapshot),
  };
  listings.set(sources, known.set(kind, listing));
  return listing;
}

export function editOf({ kind, ref, loadedAs }: SourceItem, text: string | null, { snapshot }: Sources): YamlDraft {
  const entityId = loadedAs ?? registeredEntityOf(kind, ref, snapshot);
  return { address: [kind, ref], entityId, request: { kind, ref, text } };
}

export function replaced(
  text: string,
  replacements: NonNullable<YamlChange['replace']>,
  where = "the item's YAML",
): string {
  return replacements.reduce((current, { old, new: fresh }) => {
    const parts = current.split(old.replaceAll('\r\n', '\n'));
    if (parts.length === 2) return parts.join(fresh);
    throw slip(`${JSON.stringify(old.slice(0, 80))} occurs ${parts.length - 1} times in ${where}, not once.`);
  }, text);
}

export async function draftYaml(change: YamlChange, sources: Sources): Promise<Draft> {
  const { kind, id: ref, yaml, replace, file } = change;
  if ([yaml, replace, change.delete].filter((given) => given !== undefined).length !== 1) {
    throw slip('Give exactly one of yaml, replace and delete.');
  }
  if (!ref) {
    if (yaml === undefined) throw slip('Give the id of the item, or the yaml of a new one.');
    return { address: [kind, null, yaml], request: { kind, text: yaml, file } };
  }
  const { items, entityOf } = await listingOf(kind, sources);
  const isMeant = (item: SourceItem) =>
    kind === 'template' ? entityOf(item) === ref : makes(item, ref, sources.snapshot);
  const exact = items.find((item) => item.ref === ref);
  // A position moves whenever an item above it comes or goes.
  const [item, twin] = exact ? [exact] : items.filter((each) => isMeant(each) || HASHED.exec(ref)?.[1] === each.hash);
  if (item && !twin) {
    const draft = editOf(item, replace ? replaced(item.text, replace) : (yaml ?? null), sources);
    return kind === 'template' ? { ...draft, entityId: entityOf(item) } : draft;
  }
  // A whole block of templates is not listed, but still answers to its hash.
  if (kind === 'template' && HASHED.test(ref) && !replace) {
    return { address: [kind, ref], request: { kind, ref, text: yaml ?? null } };
  }
  throw slip(
    `No single ${kind} in the YAML files has the id ${ref}. List them with home_config. To create one, omit id.`,
  );
}

export const readHelper = (target: Config, { home }: Sources) => readStored(home, { store: 'helper', target });

export const helperDraft = (target: Config, before: Config | null, after: Config | null): StoredDraft => ({
  address: ['helper', target.domain, target.id],
  title: `${verbOf(before, after)} the helper “${(after ?? before)?.name}”`,
  step: { store: 'helper', target, before, after },
});

/** Sets only the given keys, so that the comments on the others stay. */
function withSettings(text: string, settings: Config): string {
  const document = parseDocument(text, { version: '1.1', logLevel: 'silent' });
  for (const [name, value] of Object.entries(settings)) {
    if (value === null) document.delete(name);
    else document.set(name, value);
  }
  // A mask reads as a list, and must come back as it was shown.
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

export async function draftHelper(change: HelperChange, sources: Sources): Promise<Draft> {
  const { entity_id: entityId, config } = change;
  const check = (domain: string, settings: Config) =>
    sources.home.operation('helper_check', { domain, config: withoutNulls(settings) });
  if (!config === !change.delete) throw slip('Give either config or delete.');
  if (!entityId) {
    if (!change.domain || !config)
      throw slip('Give the entity_id of the helper, or a domain and config to create one.');
    const checked = await check(change.domain, config);
    return helperDraft({ domain: change.domain, id: checked.id }, null, checked.config);
  }

  const entry = sources.snapshot.entities.get(entityId);
  const kind = HELPER_KINDS.find((each) => each === entry?.platform);
  const id = kind ? entry?.unique_id : entry?.config_entry_id;
  if (!entry || !id) {
    const other = 'In YAML, a template entity has the kind "template", and any other sensor or group the kind "file"';
    throw slip(`${entityId} is not a helper. ${other}: home_references on an entity that it uses finds the file.`);
  }
  const target = { domain: entry.platform, id };
  const before = await readHelper(target, sources);
  if (before) {
    // Home Assistant would judge the mask, so a secret is left out of the check. The integration keeps its value.
    const settings = Object.entries({ ...before, ...config });
    const open = Object.fromEntries(settings.filter(([, value]) => value !== MASK));
    const masked = Object.fromEntries(settings.filter(([, value]) => value === MASK));
    const after = config ? { ...(await check(entry.platform, open)).config, ...masked } : null;
    return { ...helperDraft(target, before, after), entityId };
  }
  const item = kind && (await listingOf(kind, sources)).items.find(({ ref }) => ref === id);
  if (!item) throw slip(`The settings of ${entityId} cannot be found.`);
  return editOf(item, config ? withSettings(item.text, config) : null, sources);
}
