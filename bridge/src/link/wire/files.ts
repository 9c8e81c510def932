// The operations on whole configuration files.
import * as z from 'zod';
import { HELPER_KINDS, YAML_KINDS } from './kinds.ts';
import { type Config, request, TextOrNull, Texts, written } from './parts.ts';

const Side = z.enum(['before', 'after']);
const Move = z.strictObject({ sealed: z.string(), to: Side });
/** `items` are the edits to single items that follow in the same batch. */
const batch = { moves: z.array(Move), items: z.array(Move) };
const ItemConfig = written<z.infer<typeof Config>>().nullable();

/** An item that a file's edit adds, alters or removes. One that only moves to another file is not listed. */
const FileItem = z.object({
  kind: z.enum([...YAML_KINDS, ...HELPER_KINDS]),
  ref: z.string(),
  file: z.string(),
  line: z.number(),
  beforeConfig: ItemConfig,
  afterConfig: ItemConfig,
});

const FileEdit = z.object({
  path: z.string(),
  /** Masked. Null means that there is no such file. */
  before: TextOrNull,
  after: TextOrNull,
  /** The exact bytes, encrypted by the integration. */
  sealed: z.string(),
  restart: z.boolean(),
  /** Whose configuration differs. `dashboards` and `custom_templates` count as such. */
  domains: Texts,
  addresses: Texts,
  irreversible: Texts,
  sensitive: Texts,
  /** Nothing loads it. */
  unused: z.boolean(),
  items: z.array(FileItem),
});

export const FILE_OPERATIONS = {
  files_list: request({}, z.array(z.object({ path: z.string(), bytes: written<number>() }))),
  files_read: request({ path: z.string() }, z.object({ text: z.string(), problem: TextOrNull })),
  /** A null `text` deletes. `from` is the masked text that it was made from. */
  files_plan: request(
    { files: z.array(z.strictObject({ path: z.string(), text: TextOrNull, from: z.string().optional() })) },
    z.array(FileEdit),
  ),
  /** Refuses what Home Assistant would newly object to, and gives what it objects to already. It may quote `seen`. */
  files_check: request({ ...batch, seen: z.string() }, Texts),
  /** `to` is the side that each is not expected on. */
  files_state: request({ moves: z.array(Move) }, z.array(z.enum([...Side.options, 'changed']))),
  /** Seals an edit from whatever is in the file now, which is `text`, to one side. */
  files_overwrite: request(Move.shape, z.object({ text: TextOrNull, sealed: z.string(), items: z.array(FileItem) })),
  files_write: request({ ...batch, check: z.boolean() }, z.null()),
  files_load: request({ moves: z.array(Move), skipped: Texts, must_work: z.boolean() }, z.null()),
  /** Whether any was written, either way, since Home Assistant started. */
  files_written: request({ sealed: Texts }, z.boolean()),
};
