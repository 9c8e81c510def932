import * as z from 'zod';
import { Id, PageQuery, Timestamp } from './common.ts';

export const SearchQuery = PageQuery.extend({ q: z.string().max(500) });
export type SearchQuery = z.infer<typeof SearchQuery>;

export const SearchHit = z.object({
  chat_id: Id,
  chat_title: z.string(),
  archived: z.boolean(),
  /** Null when it is the chat's name that matches. */
  item_id: Id.nullable(),
  /** Plain text. */
  snippet: z.string(),
  /** Where the match starts and ends in the snippet, in UTF-16 units. */
  match: z.tuple([z.int(), z.int()]),
  created_at: Timestamp,
});
export type SearchHit = z.infer<typeof SearchHit>;
