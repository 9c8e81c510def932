import * as z from 'zod';
import { Id, Problem, Timestamp } from './common.ts';
import { McpPackage } from './mcp-packages.ts';

/** `public` is on the internet; `local` is in the house, or another App. */
export const McpReach = z.enum(['public', 'local']);
export type McpReach = z.infer<typeof McpReach>;

/** Goes in and never comes out. With `oauth`, a sign-in follows. */
export const McpCredential = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('none') }),
  z.strictObject({ kind: z.literal('bearer'), token: z.string().max(8192) }),
  z.strictObject({
    kind: z.literal('headers'),
    headers: z
      .array(z.strictObject({ name: z.string().max(100), value: z.string().max(8192) }))
      .min(1)
      .max(8),
  }),
  z.strictObject({ kind: z.literal('oauth') }),
]);
export type McpCredential = z.infer<typeof McpCredential>;

export const McpEndpoint = z.strictObject({ url: z.string().trim().min(1).max(2048), reach: McpReach });
export type McpEndpoint = z.infer<typeof McpEndpoint>;

/** What a person sees before adding a server. Only its name was looked up; nothing was sent to it. */
export const McpPreview = z.object({ origin: z.string(), addresses: z.array(z.string()), warnings: z.array(Problem) });
export type McpPreview = z.infer<typeof McpPreview>;

export const NewMcpServer = McpEndpoint.extend({
  name: z.string().trim().min(1).max(60),
  credential: McpCredential.default({ kind: 'none' }),
  /** For a local server: the preview's addresses, which the person agreed to. */
  acknowledged_addresses: z.array(z.string().max(64)).max(32).optional(),
});
export type NewMcpServer = z.input<typeof NewMcpServer>;

export const McpToolUse = z.enum(['off', 'ask', 'allow']);
export type McpToolUse = z.infer<typeof McpToolUse>;

/** All of it is the server's own claim. */
export const McpToolDefinition = z.object({
  title: z.string().nullable(),
  description: z.string(),
  input_schema: z.record(z.string(), z.unknown()),
  output_schema: z.record(z.string(), z.unknown()).optional(),
  annotations: z.record(z.string(), z.unknown()),
});
export type McpToolDefinition = z.infer<typeof McpToolDefinition>;

export const McpTool = McpToolDefinition.extend({
  name: z.string(),
  /** Its name for Codex, and in a tool policy. */
  policy_name: z.string(),
  /** Of the definition. A choice names it, so that what was read is what is allowed. */
  hash: z.string(),
  use: McpToolUse,
  /** What had been allowed, when the server has changed the tool since. It is off until chosen again. */
  changed_from: McpToolDefinition.nullable(),
  /** What the injection scan found in the definition. */
  warnings: z.array(z.string()),
});
export type McpTool = z.infer<typeof McpTool>;

export const McpHealth = z.object({
  /** `unknown` until the first contact since the Bridge started. */
  status: z.enum(['unknown', 'ok', 'failing', 'needs_sign_in']),
  problem: Problem.nullable(),
  checked_at: Timestamp.nullable(),
});
export type McpHealth = z.infer<typeof McpHealth>;

const Revision = McpPackage.pick({ revision: true, version: true });

/** What a connection to a bundled package runs, and what it could run. */
export const McpPackageUse = Revision.extend({
  name: z.string(),
  /** False once an App update has dropped this revision. It then cannot run. */
  bundled: z.boolean(),
  update: McpPackage.nullable(),
  /** The revision that it ran before, while that is still bundled. */
  rollback: McpPackage.nullable(),
  /** Checked but not in use, with its tools as they would be. `waiting` means for running calls to end. */
  staged: Revision.extend({ tools: z.array(McpTool), waiting: z.boolean() }).nullable(),
});
export type McpPackageUse = z.infer<typeof McpPackageUse>;

export const McpServer = z.object({
  id: Id,
  name: z.string(),
  /** Addresses all its tools in a tool policy. */
  policy_name: z.string(),
  /** The rest of the URL may be a secret, so it is not given back. For a package, its name and version. */
  origin: z.string(),
  reach: z.enum([...McpReach.options, 'package']),
  package: McpPackageUse.nullable(),
  /** Those approved for a local server. */
  addresses: z.array(z.string()),
  credential: z.enum(['none', 'bearer', 'headers', 'oauth']),
  paused: z.boolean(),
  health: McpHealth,
  warnings: z.array(Problem),
  tools: z.array(McpTool),
  created_at: Timestamp,
});
export type McpServer = z.infer<typeof McpServer>;

export const McpServerPatch = z.strictObject({
  paused: z.boolean().optional(),
  credential: McpCredential.optional(),
  /** Tools that are left out stay as they are. */
  tools: z
    .array(z.strictObject({ name: z.string().max(200), hash: z.string().max(100), use: McpToolUse }))
    .max(500)
    .optional(),
});
export type McpServerPatch = z.infer<typeof McpServerPatch>;
