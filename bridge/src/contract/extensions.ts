import * as z from 'zod';
import { Id, Problem, Timestamp } from './common.ts';

const Text = z.string().max(1024 * 1024);
/** Stands for a text as it was read. A write that names another gets `stale`. */
const Revision = z.string().max(64);
const SkillName = z
  .string()
  .trim()
  .toLowerCase()
  .max(64)
  .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, 'Use letters, digits and hyphens, as in water-plants');
const SkillDescription = z.string().trim().min(1).max(1024);

export const ManagedSkill = z.object({
  id: Id,
  name: z.string(),
  description: z.string(),
  /** Only a `project` skill can be edited or deleted. Any can be switched off for the project. */
  source: z.enum(['project', 'plugin', 'built_in', 'codex']),
  enabled: z.boolean(),
  /** Why Codex cannot use it. */
  problem: z.string().nullable(),
});
export type ManagedSkill = z.infer<typeof ManagedSkill>;

export const InstructionsSnapshot = z.object({ id: Id, replaced_at: Timestamp, size: z.number(), start: z.string() });
export type InstructionsSnapshot = z.infer<typeof InstructionsSnapshot>;
const Snapshots = z.array(InstructionsSnapshot);

/** `body` is what follows the name and description in SKILL.md. */
export const SkillDetail = ManagedSkill.extend({ body: z.string(), revision: Revision, snapshots: Snapshots });
export type SkillDetail = z.infer<typeof SkillDetail>;

export const NewSkill = z.strictObject({ name: SkillName, description: SkillDescription, body: Text });
export type NewSkill = z.infer<typeof NewSkill>;

export const SkillEdit = z.strictObject({ description: SkillDescription, body: Text, revision: Revision });
export type SkillEdit = z.infer<typeof SkillEdit>;

/** A skill that is gone, but has earlier versions. */
export const DeletedSkill = SkillDetail.pick({ id: true, name: true, snapshots: true });
export type DeletedSkill = z.infer<typeof DeletedSkill>;

/** A deleted skill has no revision. */
export const SkillRollback = z.strictObject({ snapshot_id: Id, revision: Revision.optional() });
export type SkillRollback = z.infer<typeof SkillRollback>;

export const SkillSwitch = z.strictObject({ enabled: z.boolean() });
export const SkillParams = z.strictObject({ id: Id, skill: Id });

/** An AGENTS.md. One that does not exist is empty. Snapshots come newest first. */
export const Instructions = z.object({
  text: z.string(),
  revision: Revision,
  snapshots: Snapshots,
});
export type Instructions = z.infer<typeof Instructions>;

/** Without a project, the instructions for every chat. */
export const InstructionsQuery = z.strictObject({ project_id: Id.optional() });
export const InstructionsEdit = z.strictObject({ text: Text, revision: Revision });
export type InstructionsEdit = z.infer<typeof InstructionsEdit>;
export const InstructionsRollback = z.strictObject({ snapshot_id: Id, revision: Revision });
export type InstructionsRollback = z.infer<typeof InstructionsRollback>;

export const NewMarketplace = z.strictObject({ url: z.string().max(4096) });

export const Marketplace = z.object({
  id: Id,
  name: z.string(),
  url: z.string(),
  plugin_count: z.number(),
  /** Entries that are malformed, repeated, or kept somewhere other than a Git repository on HTTPS. */
  skipped_count: z.number(),
  updated_at: Timestamp,
});
export type Marketplace = z.infer<typeof Marketplace>;

export const PluginName = z.string().regex(/^[a-z0-9][\w-]{0,63}$/i, 'Not the name of a plugin');
export const PluginParams = z.strictObject({ id: Id, name: PluginName });

export const CatalogueQuery = z.strictObject({
  q: z.string().max(200).default(''),
  cursor: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});
export type CatalogueQuery = z.infer<typeof CatalogueQuery>;

/** Every text of a plugin is its author's, and untrusted. */
export const CataloguePlugin = z.object({
  marketplace_id: Id,
  marketplace: z.string(),
  name: z.string(),
  description: z.string(),
  category: z.string(),
});
export type CataloguePlugin = z.infer<typeof CataloguePlugin>;

/** What installing would put into a project. */
export const PluginReview = z.object({
  name: z.string(),
  description: z.string(),
  version: z.string(),
  /** Stands for exactly these files. */
  hash: z.string(),
  skills: z.array(z.object({ name: z.string(), description: z.string() })),
  /** `text` is null for a file that is not text, or is too long to show. */
  files: z.array(z.object({ path: z.string(), size: z.number(), text: z.string().nullable() })),
  /** What was stripped, and what else deserves a look, as sentences. */
  warnings: z.array(Problem),
});
export type PluginReview = z.infer<typeof PluginReview>;

/** Installs, or upgrades what is installed under that name. `hash` is that of the review that was shown. */
export const PluginInstall = z.strictObject({ marketplace_id: Id, name: PluginName, hash: z.string().max(64) });
export type PluginInstall = z.infer<typeof PluginInstall>;

export const InstalledPlugin = PluginReview.pick({
  name: true,
  description: true,
  version: true,
  warnings: true,
}).extend({
  /** Null once its marketplace has been removed. */
  marketplace_id: Id.nullable(),
  /** The names of its skills, as Codex reports them. */
  skills: z.array(z.string()),
  upgrade_available: z.boolean(),
});
export type InstalledPlugin = z.infer<typeof InstalledPlugin>;
