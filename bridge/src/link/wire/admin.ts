// The energy settings, integrations' entries, and Home Assistant's own tools for models.
import * as z from 'zod';
import { byName, Config, Hidden, request, TextOrNull, Texts, written } from './parts.ts';

/** By the name that Home Assistant stores each list under. A mask keeps the place of an entry that Codex may not see. */
const EnergyLists = byName(z.array(z.union([Config, Hidden])));
export type EnergyLists = z.infer<typeof EnergyLists>;

const EnergyIssue = z.object({
  type: z.string(),
  id: z.string(),
  value: written<string | number | null>(),
  placeholders: byName(z.string()),
});

const entry = { entry_id: z.string() };

const ModelTool = z.enum([
  'config__get_flows_in_progress',
  'config__search_integrations',
  'hassio__get_apps',
  'history__search_statistics',
  'system_health__get_system_info',
]);

export const ADMIN_OPERATIONS = {
  /** The lists as Home Assistant would save them. */
  energy_check: request({ lists: EnergyLists }, EnergyLists),
  /** What Home Assistant would find wrong with the settings if they had these lists. */
  energy_issues: request({ lists: EnergyLists }, z.array(EnergyIssue)),
  energy_read: request({}, EnergyLists),
  energy_swap: request({ from: EnergyLists, to: EnergyLists }, z.null()),
  /** Refuses an entry that Codex may not touch. */
  integration_facts: request(
    entry,
    z.object({
      domain: z.string(),
      name: z.string(),
      title: written<string | null>(),
      entities: Texts,
      /** The running integrations that depend on it. */
      dependents: Texts,
      dependent_entities: Texts,
    }),
  ),
  /** Does nothing when it is repeated with the same `once`. */
  integration_reload: request({ ...entry, once: z.string() }, z.null()),
  integration_state: request(
    entry,
    z
      .object({
        enabled: z.boolean(),
        state: z.string(),
        reason: TextOrNull,
        needs_restart: z.boolean(),
        needs_sign_in: z.boolean(),
      })
      .nullable(),
  ),
  integration_switch: request({ ...entry, enabled: z.boolean() }, z.null()),
  model_tool: request({ name: ModelTool, args: Config }, z.object({ rows: z.array(Config), more: z.boolean() })),
};
