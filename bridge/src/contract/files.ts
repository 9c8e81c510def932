import * as z from 'zod';
import { Id, Timestamp } from './common.ts';

export const MAX_UPLOAD_BYTES = 100 * 1024 * 1024;

/** Relative to a workspace. `files/confined.ts` judges its form. */
export const WorkspacePath = z.string().min(1).max(4096);
const FolderPath = z.string().max(4096).default('');

export const FileQuery = z.strictObject({ path: WorkspacePath });
/** With a turn, the file as that turn's items name it, even if the chat has moved since. */
export const ReadQuery = FileQuery.extend({ turn_id: Id.optional() });
/** Without a path, the workspace itself. */
export const FolderQuery = z.strictObject({ path: FolderPath });
export const FileSearchQuery = z.strictObject({ q: z.string().max(200).default('') });

export const FileEntry = z.object({
  name: z.string(),
  path: z.string(),
  /** `other` cannot be opened: a FIFO, a device, or a name that no path can spell. */
  type: z.enum(['file', 'folder', 'link', 'other']),
  size: z.number(),
  modified_at: Timestamp.nullable(),
});
export type FileEntry = z.infer<typeof FileEntry>;

/** Folders first, then by name. */
export const FolderListing = z.object({ items: z.array(FileEntry), next_cursor: z.string().nullable() });
export const ListingQuery = FolderQuery.extend({ cursor: z.coerce.number().int().min(0).default(0) });

export const FileMatches = z.object({
  items: z.array(FileEntry.pick({ path: true, type: true })),
  next_cursor: z.null(),
});

export const FileMove = z.strictObject({ from: WorkspacePath, to: WorkspacePath });

export const NewUpload = z.strictObject({
  name: z.string().min(1).max(1000),
  size: z.int().min(0),
  /** Where it is meant to go, so that a full workspace refuses it before it is sent. */
  chat_id: Id.optional(),
});
export type NewUpload = z.infer<typeof NewUpload>;

/** `offset` is how much has arrived. */
export const Upload = z.object({ id: Id, name: z.string(), size: z.number(), offset: z.number() });
export type Upload = z.infer<typeof Upload>;

export const ChunkQuery = z.strictObject({ offset: z.coerce.number().int().min(0) });

export const Placement = z.strictObject({ upload_id: Id, folder: FolderPath });
export type Placement = z.infer<typeof Placement>;

export const PlacedFile = z.object({ path: z.string() });
export type PlacedFile = z.infer<typeof PlacedFile>;
