import * as z from 'zod';
import type { ErrorCode } from './error-codes.ts';

/** The API versions this Bridge speaks. A client names one in the `x-codex-bridge-api` header. */
export const API_VERSIONS = { min: 1, max: 2 } as const;
/** Those that the integration may speak. Raise both, once a release, when either side would refuse the other's messages. */
export const LINK_VERSIONS = { min: 2, max: API_VERSIONS.max } as const;

export const Id = z.string().regex(/^[\w-]{1,64}$/, 'Not an id');
export const IdParams = z.strictObject({ id: Id });
export const Timestamp = z.iso.datetime();

/** The one way in for a code from elsewhere. Any text passes, because the list differs between versions. */
export const Code = z.string() as z.ZodType as z.ZodType<ErrorCode, ErrorCode>;

/** A stable snake_case code, and a sentence that a householder can act on. */
export const Problem = z.object({ code: Code, message: z.string() });
export type Problem = z.infer<typeof Problem>;

export const ErrorBody = z.object({ error: Problem });
export type ErrorBody = z.infer<typeof ErrorBody>;

export const PageQuery = z.strictObject({
  cursor: z.string().max(100).optional(),
  limit: z.coerce.number().int().min(1).max(200).default(100),
});
export type PageQuery = z.infer<typeof PageQuery>;

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

/** A page as routes serve it. It reflects every event up to `seq` and none after. */
export type List<T> = Page<T> & { seq: number };

export const listOf = <T extends z.ZodType>(item: T) =>
  z.object({ items: z.array(item), next_cursor: z.string().nullable(), seq: z.number() });
