// The integration's named operations, as its `operations.py` lists them.
import * as z from 'zod';
import { Code } from '../../contract/common.ts';
import { ADMIN_OPERATIONS } from './admin.ts';
import { LogbookEntry } from './commands.ts';
import { DASHBOARD_OPERATIONS } from './dashboards.ts';
import { FILE_OPERATIONS } from './files.ts';
import { Heir, LostIds, Made } from './identities.ts';
import { HELPER_KINDS, YAML_KINDS } from './kinds.ts';
import { OVERLAY_OPERATIONS, overlay } from './overlay.ts';
import { Config, Hidden, Maskable, request, TextOrNull, Texts, written } from './parts.ts';
import { REFERENCE_OPERATIONS } from './references.ts';
import { REGISTRY_OPERATIONS } from './registry.ts';
import { REHEARSAL_OPERATIONS } from './rehearsal.ts';
import { REVIEW_OPERATIONS } from './review.ts';
import { SnapshotDelta } from './snapshot.ts';

const ItemKind = z.enum([...YAML_KINDS, ...HELPER_KINDS]);

/** As Home Assistant reads it. A tag stays a string, such as `!secret wifi`. */
const ItemConfig = written<z.infer<typeof Config>>();

const SourceItem = z.object({
  kind: ItemKind,
  /** Its id, or a script's or helper's key. Without one of its own, `@POSITION-HASH`. */
  ref: z.string(),
  /** Relative to the configuration folder. */
  file: z.string(),
  line: z.number(),
  /** Its own keys and comments, unindented, with no dash or script key in front, and with secrets redacted. */
  text: z.string(),
  hash: z.string(),
  config: ItemConfig,
});

const itemRequest = {
  kind: ItemKind,
  /** Absent for a new item, which gets `new_id` whatever its text says. */
  ref: z.string().optional(),
  new_id: z.string(),
  /** In the form of an item's `text`; null deletes. A redacted line that is left as it is keeps its real value. */
  text: TextOrNull,
  /** For a new item: the key of a script or helper (else made from its name), and a file that holds its kind. */
  name: z.string().optional(),
  file: z.string().optional(),
};

/** Plain JSON, bound to one item's old and new content. Edits elsewhere in the file leave it valid. */
const ItemEdit = z.object({
  kind: ItemKind,
  /** The item's ref once applied; for a deletion, the one that it had. */
  ref: z.string(),
  file: z.string(),
  line: z.number(),
  before: TextOrNull,
  after: TextOrNull,
  beforeConfig: ItemConfig.nullable(),
  afterConfig: ItemConfig.nullable(),
  /** The exact bytes, encrypted by the integration because they may hold secrets. Of no use to a model or a person. */
  sealed: z.string(),
});

/** An edit to something that Home Assistant stores itself. Null means that it does not exist. */
const storedStep = {
  store: z.enum(['helper', 'dashboard', 'entity', 'device', 'area', 'floor', 'label', 'category', 'place']),
  target: Config,
  before: Config.nullable(),
  after: Config.nullable(),
};

const Side = z.enum(['before', 'after']);
const Standing = z.enum([...Side.options, 'changed']);
const Done = z.null();
const Refused = z.object({ code: Code, message: z.string() });
const period = { start: z.number(), end: z.number() };
/** The row after which the next piece begins. */
const Place = z.array(z.number());

const Mentions = z.object({
  entries: z.array(
    z.object({ domain: z.string(), id: z.string(), title: written<string>(), helper: z.boolean(), ids: Texts }),
  ),
  lines: z.array(z.object({ file: z.string(), line: Maskable, ids: Texts })),
  in_hidden: Texts,
});

// The two largest answers are compiled, so that checking them copies nothing.
export const OPERATIONS = {
  ...ADMIN_OPERATIONS,
  ...FILE_OPERATIONS,
  ...REVIEW_OPERATIONS,
  ...DASHBOARD_OPERATIONS,
  ...REFERENCE_OPERATIONS,
  ...REGISTRY_OPERATIONS,
  ...REHEARSAL_OPERATIONS,
  ...OVERLAY_OPERATIONS,
  app_log: request({ slug: z.string() }, z.object({ text: z.string() })),
  call_check: request(
    { domain: z.string(), service: z.string(), target: Config.optional(), service_data: Config },
    z.null(),
  ),
  new_entity_ids: request(
    {
      entities: z.array(
        z.object({
          domain: z.string(),
          name: z.string(),
          platform: z.string(),
          unique_id: z.string(),
          device_id: z.string().optional(),
        }),
      ),
      freed: Texts,
    },
    Texts,
  ),
  camera_still: request({ entity_id: z.string() }, z.object({ data: z.string(), content_type: z.string() })),
  entity_mentions: request({ entity_ids: Texts, calls: z.boolean().optional() }, Mentions),
  helper_check: request({ domain: z.string(), config: Config }, z.object({ id: z.string(), config: Config })),
  history: request(
    { entity_ids: Texts, ...period, attribute: z.string().optional(), after: Place.optional() },
    z.compile(z.array(z.object({ times: z.array(z.number()), values: z.array(z.unknown()), after: Place.nullable() }))),
  ),
  identities_keep: request({ kind: z.string(), heirs: z.array(Heir), loaded: z.boolean() }, LostIds),
  identities_find: request({ kind: z.string(), items: z.array(Made) }, z.array(TextOrNull)),
  identities_read: request({ kind: z.string(), items: z.array(Made) }, z.array(TextOrNull)),
  /** For each sealed identity, its entity id if another entity has that now. */
  identities_taken: request({ identities: Texts }, z.array(TextOrNull)),
  /** Seals the values of helpers, each `domain.id`, and those of `earlier` that nobody has set since. */
  values_note: request({ helpers: Texts, earlier: TextOrNull }, z.string()),
  /** Puts those earlier values back, and adds what each helper holds now. */
  values_settle: request({ noted: z.string() }, z.string()),
  logbook: request(
    { entity_ids: Texts.optional(), ...period, newest_first: z.boolean() },
    z.object({ entries: z.array(LogbookEntry), rest: z.object(period).nullable() }),
  ),
  reload_items: request(
    {
      kind: ItemKind,
      gone: Texts,
      expected: z.array(z.object({ id: TextOrNull, name: z.string() })),
      heirs: z.array(Heir),
      /** Sealed identities whose ids are `gone` too. */
      departed: Texts,
    },
    LostIds,
  ),
  render_template: request(
    { template: z.string(), variables: Config },
    z.object({ result: z.string(), warnings: Texts }),
  ),
  snapshot: request({ since: TextOrNull }, z.compile(SnapshotDelta)),
  /** Refuses a part that brings code or an outside address. Gives what `target.voucher` must be, if it needs one. */
  dashboard_vouch: request(storedStep, z.string().nullable()),
  stored_read: request(storedStep, z.union([Config, Hidden]).nullable()),
  stored_state: request(storedStep, Standing),
  stored_swap: request({ ...storedStep, to: Side }, Done),
  /** Writes to disk what Home Assistant would save only later. */
  stores_flush: request({}, Done),
  test_condition: request({ condition: z.unknown() }, z.boolean()),
  yaml_list: request(
    { kind: ItemKind, offset: z.number(), known: z.string().optional() },
    z.object({
      version: z.string(),
      total: z.number(),
      items: z.array(SourceItem),
      /** A sentence for each file that had to be left out. */
      problems: Texts,
    }),
  ),
  yaml_plan: request(
    { requests: z.array(z.strictObject(itemRequest)), validate: z.boolean(), overlay },
    z.array(z.union([z.object({ edit: ItemEdit }), z.object({ refused: Refused })])),
  ),
  /** A sealed edit that adds one side of an edit whose item is gone. Null if it may still be there, or has no place. */
  yaml_revive: request({ sealed: z.string(), side: Side }, TextOrNull),
  yaml_state: request({ sealed: Texts, expected: Side }, z.array(Standing)),
  yaml_write: request({ moves: z.array(z.strictObject({ sealed: z.string(), to: Side })) }, Done),
};
