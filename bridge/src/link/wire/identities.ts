// What the operations that keep an entity's identity share.
import * as z from 'zod';
import { Config, TextOrNull, Texts } from './parts.ts';

/** An entity that an item makes. Without an id it is known by its name, and among namesakes by its `config`. */
export const Made = z.object({
  id: TextOrNull,
  name: TextOrNull,
  domain: z.string().optional(),
  config: Config.optional(),
});

export const Heir = z.object({
  item: Made,
  /** Sealed: of the entity that it replaces, and of the one that it made when it last existed. */
  identities: Texts,
  replaces_unregistered: z.boolean(),
  /** The one of them that says whether an automation is on. */
  switch_of: TextOrNull,
});

/** Null means that it did not load. */
export const LostIds = z.array(z.object({ was: z.string(), now: TextOrNull }));
