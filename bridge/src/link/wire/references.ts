import * as z from 'zod';
import { overlay } from './overlay.ts';
import { Config, request } from './parts.ts';

const Reference = z.object({
  /**
   * An entity may be named by its id in the registry. A `name` only looks like an id, as an event's can. A `fragment`
   * is a part that entity ids are picked by, with `*` for any text: `*.hall`.
   */
  kind: z.enum(['entity', 'action', 'device', 'area', 'floor', 'label', 'blueprint', 'macros', 'name', 'fragment']),
  id: z.string(),
  /**
   * The first five say where Home Assistant will look the id up. What is `passed` to a script may be an entity or an
   * action. A `mention` is only written there, a `computed` id is put together from parts, a `pattern` is matched
   * against ids, and what is `made` exists once a step has run.
   */
  role: z.enum([
    'trigger',
    'condition',
    'action',
    'template',
    'setting',
    'passed',
    'mention',
    'computed',
    'pattern',
    'made',
  ]),
  /** False within a step that is switched off. */
  enabled: z.boolean(),
});
export type Reference = z.infer<typeof Reference>;

export const REFERENCE_OPERATIONS = {
  macro_references: request({}, z.array(z.object({ file: z.string(), references: z.array(Reference) }))),
  references: request(
    { subjects: z.array(z.object({ kind: z.string(), config: Config })), overlay },
    z.array(z.array(Reference)),
  ),
};
