import * as z from 'zod';
import { Id, Problem } from './common.ts';
import { ToolPolicy } from './policy.ts';

/** The Home Assistant App, or a Bridge that runs by itself. */
const Installation = z.enum(['app', 'standalone']);
export type Installation = z.infer<typeof Installation>;

export const Health = z.object({
  status: z.enum(['starting', 'ready', 'sandbox_unavailable', 'codex_unavailable', 'stopping']),
  cause: Problem.nullable(),
  version: z.string(),
  /** True when a scripted service stands in for OpenAI. */
  scripted: z.boolean(),
  installation: Installation,
});
export type Health = z.infer<typeof Health>;

export const Capability = z.object({ available: z.boolean(), reason: z.string().nullable() });
export type Capability = z.infer<typeof Capability>;

export const Capabilities = z.object({
  sign_in: Capability,
  chat: Capability,
  web_search: Capability,
  image_generation: Capability,
  mcp: Capability,
  local_mcp: Capability,
  stdio_mcp: Capability,
  browser: Capability,
  host: Capability,
});
export type Capabilities = z.infer<typeof Capabilities>;

export const Settings = z.strictObject({
  max_parallel_turns: z.int().min(1).max(16),
  tool_policy: ToolPolicy,
  /** Which messages a second model rates first. With `off` the Bridge makes no model request of its own. */
  guardian: z.enum(['all', 'unattended', 'off']),
  /** No upload may take a workspace past this size, or leave the disk with less than this free. */
  workspace_quota_mib: z.int().min(1),
  min_free_disk_mib: z.int().min(0),
  /** Unattended work stops when no more than this is left of any usage window. */
  unattended_reserve_percent: z.int().min(0).max(100),
  /** The phones that get approvals and questions. `POST /v1/phones/:id/test` sends one a test. */
  phones: z.array(Id).max(20),
});
export type Settings = z.infer<typeof Settings>;

export const SettingsPatch = Settings.partial();
export type SettingsPatch = z.infer<typeof SettingsPatch>;
