// What review asks Home Assistant about all the items of a batch at once. Answers are in the order of the questions.
import * as z from 'zod';
import { overlay } from './overlay.ts';
import { Config, request, TextOrNull, Texts, written } from './parts.ts';

const Use = z.object({
  kind: z.enum(['action', 'trigger', 'condition']),
  name: z.string(),
  target: Config,
  /** Null when it cannot be known. */
  data: Config.nullable(),
});

const UseFacts = z.object({
  /** What the target names outright, less what is hidden. */
  entities: Texts,
  places: z.array(z.object({ kind: z.string(), id: z.string(), is_missing: z.boolean() })),
  reaches_nothing: z.boolean(),
  /** The domains that it works on. Null stands for any. */
  domains: Texts.nullable(),
  /** Whether Home Assistant enforces those domains. Otherwise only a description names them. */
  is_strict: z.boolean(),
  /** The domains that have an action of this name. */
  offered_by: Texts,
  fields: written<string[]>(),
  /** `none`, `optional` or `only`. Null when there is no such action. */
  response: TextOrNull,
  /** The entities that lack a feature which it needs. */
  lacking: Texts,
  errors: z.array(z.object({ path: Texts, is_extra: z.boolean(), message: z.string() })),
});

/** One thing that a template does. Its `use` is `equal`, `order`, `number`, `read`, `probe` (allows for none) or `place`. */
const Reading = z.object({
  use: z.string(),
  /** An entity's id, `trigger`, or a kind of place. */
  subject: z.string(),
  attribute: TextOrNull,
  values: z.array(z.unknown()),
});

const Vocabulary = z.object({
  domain: z.string(),
  states: Texts,
  attributes: Texts,
  /** Values of the state or of an attribute, each with what the frontend shows for it. */
  words: z.array(z.object({ device_class: z.string(), attribute: TextOrNull, value: z.string(), shown: z.string() })),
});

const Expanded = z.object({
  /** The blueprint with its inputs filled in, before the item's own keys replace any of it. */
  config: Config,
  inputs: z.array(z.object({ name: z.string(), selector: written<Record<string, unknown>>() })),
});

export const REVIEW_OPERATIONS = {
  blueprints_expand: request(
    { items: z.array(z.object({ kind: z.string(), use_blueprint: Config })), overlay },
    z.array(Expanded.nullable()),
  ),
  review_facts: request(
    { uses: z.array(Use), templates: Texts, domains: Texts },
    z.object({ uses: z.array(UseFacts), templates: z.array(z.array(Reading)), domains: z.array(Vocabulary) }),
  ),
};
