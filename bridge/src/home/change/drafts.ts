import { Refusal } from '../../contract/refusal.ts';
import type { HomeSnapshot } from '../../link/home.ts';
import type { Config } from '../model/config.ts';
import type { ItemRequest } from '../model/home-files.ts';
import type { Sources as HomeSources } from '../model/items.ts';
import type { StoredStep } from '../model/stored.ts';

export interface Sources extends HomeSources {
  snapshot: HomeSnapshot;
}

export interface Common {
  /** Names the item. Drafts overlap when one's address starts with the other's. */
  address: unknown[];
  /** The entity that the item is, if it exists already. */
  entityId?: string | undefined;
  /** Set when it only follows a rename: what to call it if it turns out that it cannot. */
  follows?: string;
}

export type YamlDraft = Common & { request: ItemRequest };
export type StoredDraft = Common & { step: StoredStep; title: string; siblings?: unknown[] };

/** A kind with a draft of another shape adds it here, by declaration merging. Its `step.store` names its kind. */
export interface Drafts {
  yaml: YamlDraft;
  stored: StoredDraft;
}

/** An edit that Home Assistant has yet to check. */
export type Draft = Drafts[keyof Drafts];

/** A slip that the model can correct. */
export const slip = (message: string) => new Refusal(400, 'invalid_change', message);

export const verbOf = (before: unknown, after: unknown) => (before ? (after ? 'Edit' : 'Delete') : 'Add');

export const covers = (outer: Draft, inner: Draft) => outer.address.every((part, at) => part === inner.address[at]);

export const withoutNulls = (config: Config): Config =>
  Object.fromEntries(Object.entries(config).filter(([, value]) => value !== null));
