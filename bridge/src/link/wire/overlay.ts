// The home as a proposal's files would leave it.
import * as z from 'zod';
import { Code } from '../../contract/common.ts';
import { HELPER_KINDS, YAML_KINDS } from './kinds.ts';
import { Config, request, TextOrNull, Texts } from './parts.ts';

/** An operation that is given this answers as if each sealed file were on that side of its edit. */
export const overlay = z.array(z.strictObject({ sealed: z.string(), side: z.enum(['before', 'after']) })).optional();

/** Masked, with includes followed. A template entity comes with what its block shares. */
const sides = { before: Config.nullable(), after: Config.nullable() };

/** An item that is added, altered or removed, or whose blueprint or macros are. One that only moves is none. */
const Effect = z.object({
  kind: z.enum([...YAML_KINDS, ...HELPER_KINDS]),
  id: TextOrNull,
  file: z.string(),
  /** The file of the overlay that brings it about. */
  cause: z.string(),
  /** The file of the overlay that is its blueprint, or holds its macros. */
  through: TextOrNull,
  /** False for a user of a blueprint whose edit makes no difference to it. */
  is_altered: z.boolean(),
  is_id_taken: z.boolean(),
  ...sides,
  /** Why Home Assistant would not load it. */
  objection: TextOrNull,
});

export const OVERLAY_OPERATIONS = {
  file_effects: request(
    { overlay },
    z.object({
      effects: z.array(Effect),
      /** Of each blueprint, with a template for an input that has no default, and of each file of `macros`. */
      contents: z.array(z.object({ file: z.string(), kind: z.string(), ...sides })),
      /** The last parts of the ids that new entities of other integrations may get. */
      names: Texts,
      refusals: z.array(z.object({ file: z.string(), code: Code, message: z.string() })),
    }),
  ),
};
