import * as z from 'zod';
import { Problem } from './common.ts';

export const Health = z.object({
  status: z.enum(['starting', 'ready', 'sandbox_unavailable', 'codex_unavailable', 'stopping']),
  cause: Problem.nullable(),
  version: z.string(),
  /** True when a scripted service stands in for OpenAI. */
  scripted: z.boolean(),
});
export type Health = z.infer<typeof Health>;

export const Capability = z.object({ available: z.boolean(), reason: z.string().nullable() });
export type Capability = z.infer<typeof Capability>;

export const Capabilities = z.object({
  sign_in: Capability,
  chat: Capability,
  mcp: Capability,
  local_mcp: Capability,
  stdio_mcp: Capability,
  browser: Capability,
  host: Capability,
});
export type Capabilities = z.infer<typeof Capabilities>;

export const Settings = z.strictObject({
  max_parallel_turns: z.int().min(1).max(16),
});
export type Settings = z.infer<typeof Settings>;

export const SettingsPatch = Settings.partial();
export type SettingsPatch = z.infer<typeof SettingsPatch>;
