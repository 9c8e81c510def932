import * as z from 'zod';

export const ToolGroup = z.enum([
  'memory',
  'files',
  'shell',
  'web',
  'image',
  'home_read',
  'home_control',
  'home_change',
  'mcp',
  'browser',
  'host',
]);
export type ToolGroup = z.infer<typeof ToolGroup>;

const Names = z.array(z.string().min(1).max(200)).max(500).default([]);

/** `allow` and `deny` name groups or tools. Deny beats allow, which beats the profile. No profile means `full`. */
export const ToolPolicy = z.strictObject({
  profile: z.enum(['minimal', 'coding', 'full']).optional(),
  allow: Names,
  deny: Names,
});
export type ToolPolicy = z.infer<typeof ToolPolicy>;

/** A tool that a policy can name. */
export const ToolInfo = z.object({ name: z.string(), group: ToolGroup, description: z.string() });
export type ToolInfo = z.infer<typeof ToolInfo>;
