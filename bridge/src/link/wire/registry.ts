import * as z from 'zod';
import { Code } from '../../contract/common.ts';
import { Config, request, Texts, written } from './parts.ts';

const Target = z.strictObject({
  registry: z.enum(['entity', 'device', 'area', 'floor', 'label', 'category']),
  id: z.string(),
  /** Of a category. */
  scope: z.string().optional(),
  /** The id of the one that takes its members. */
  into: z.string().optional(),
});

const Removable = z.object({
  /** Its settings and members, without what is hidden. */
  shown: Config,
  /** The helpers and people that Home Assistant alters for good along with it. */
  casualties: written<string[]>(),
  /** Whether something that is hidden from Codex targets it. */
  in_hidden: z.boolean(),
  /** All that it takes to bring it back, encrypted by the integration. */
  sealed: z.string(),
});

const steps = z.array(z.strictObject({ target: Target, sealed: z.string() }));

export const REGISTRY_OPERATIONS = {
  /** Of the given entities, or else of all entities and devices, those of which each fact holds. */
  registry_facts: request(
    { entity_ids: Texts.optional() },
    z.object({ exposed_to_assist: Texts, exposed_to_alexa: Texts, exposed_to_google: Texts, orphaned: Texts }),
  ),
  removal_read: request(
    { targets: z.array(Target) },
    z.array(z.union([Removable, z.object({ refused: z.object({ code: Code, message: z.string() }) })])),
  ),
  removal_state: request({ steps }, z.array(z.enum(['before', 'after', 'changed']))),
  removal_swap: request({ steps, to: z.enum(['before', 'after']) }, z.null()),
};
