import * as z from 'zod';

/** Names one exact set of wheels with its entry point. */
export const McpRevisionId = z.string().regex(/^[\da-f]{16}$/);

/** One revision of a bundled stdio MCP package: all that a person sees before approving it. */
export const McpPackage = z.object({
  revision: McpRevisionId,
  name: z.string(),
  version: z.string(),
  title: z.string(),
  description: z.string(),
  source: z.string(),
  homepage: z.string(),
  /** The Python module that the command runs. */
  module: z.string(),
  command: z.array(z.string()),
  /** Each as its name and version. */
  dependencies: z.array(z.string()),
  /** The SHA-256 of the list of every file's SHA-256. */
  files_digest: z.string(),
  /** All that it is given. Every package gets the same: no network, and none of anybody's files. */
  grants: z.object({ memory_mb: z.number(), scratch_mb: z.number(), minutes: z.number() }),
});
export type McpPackage = z.infer<typeof McpPackage>;

export const McpRevisionChoice = z.strictObject({ revision: McpRevisionId });
export type McpRevisionChoice = z.infer<typeof McpRevisionChoice>;

export const NewMcpPackageServer = McpRevisionChoice.extend({ name: z.string().trim().min(1).max(60) });
export type NewMcpPackageServer = z.infer<typeof NewMcpPackageServer>;
