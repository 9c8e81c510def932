import * as z from 'zod';

export const EntityParams = z.object({
  entity_id: z
    .string()
    .max(255)
    .regex(/^[a-z\d_]+\.[a-z\d_]+$/, 'Write an entity id like light.hall'),
});

/** An entity as Codex sees it. */
export const EntityView = EntityParams.extend({
  visibility: z.enum(['shown', 'hidden', 'unknown']),
  /** The JSON that `home_states` gives the model. It does not tell a hidden entity from one that does not exist. */
  text: z.string(),
});
export type EntityView = z.infer<typeof EntityView>;
