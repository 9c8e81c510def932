// Home Assistant's own WebSocket commands, as the integration's `allow_list.py` lists them.
import * as z from 'zod';
import { HELPER_KINDS } from './kinds.ts';
import { byName, Config, Maskable, request, TextOrNull, Texts, written } from './parts.ts';
import { State } from './snapshot.ts';

export interface ActionField {
  description?: string;
  /** Set on a section, which only groups fields on the screen. */
  fields?: Record<string, ActionField>;
}

export interface Action extends ActionField {
  name?: string;
  target?: { entity?: { domain?: string[]; supported_features?: z.infer<typeof Maskable>[]; integration?: string }[] };
  response?: unknown;
}

const Meter = TextOrNull.optional();
const EnergySource = z.object({
  type: z.string(),
  stat_energy_from: Meter,
  stat_energy_from_grid: Meter,
  stat_energy_from_solar: Meter,
  stat_energy_to: Meter,
  stat_energy_to_grid: Meter,
  stat_energy_to_home: Meter,
  stat_cost: Meter,
  stat_compensation: Meter,
});
const EnergyDevices = z.array(z.object({ stat_consumption: z.string(), name: Meter, included_in_stat: Meter }));
const EnergyPreferences = z.object({
  energy_sources: z.array(EnergySource),
  device_consumption: EnergyDevices,
  device_consumption_water: EnergyDevices.optional(),
  device_consumption_gas: EnergyDevices.optional(),
});

const Figure = Maskable.nullish();
const StatisticsRow = z.object({
  start: z.number(),
  end: z.number(),
  mean: Figure,
  min: Figure,
  max: Figure,
  change: Figure,
});
const StatisticsMetadata = z.object({
  statistic_id: z.string(),
  name: written<string | null>(),
  display_unit_of_measurement: written<string | null>(),
  unit_class: TextOrNull,
  has_sum: written<boolean>(),
  mean_type: z.number(),
});

const ConfigEntry = z.object({
  entry_id: z.string(),
  supports_options: z.boolean(),
  domain: z.string(),
  title: written<string>(),
  state: z.string(),
  source: z.string(),
  reason: written<string | null>(),
  disabled_by: TextOrNull,
});

const Repair = z.object({
  domain: z.string(),
  issue_id: written<string>(),
  translation_key: written<string | null>(),
  translation_placeholders: written<Record<string, string> | null>(),
  severity: written<string>(),
  ignored: z.boolean(),
  is_fixable: written<boolean>(),
  created: z.string(),
  breaks_in_ha_version: written<string | null>(),
});

/** Home Assistant keeps one for each line of code that logs, with its last few messages. */
const LogEntry = z.object({
  name: z.string(),
  message: Texts,
  level: z.string(),
  exception: z.string(),
  count: Maskable,
  timestamp: z.number(),
  first_occurred: z.number(),
});

export const LogbookEntry = z.looseObject({ when: z.number() });

const TraceSummary = z.object({
  domain: z.string(),
  item_id: z.string(),
  run_id: z.string(),
  state: z.string(),
  script_execution: TextOrNull,
  timestamp: z.object({ start: z.string() }),
  last_step: TextOrNull,
  trigger: written<string | null>().optional(),
  error: z.string().optional(),
  /** A trigger looked at a change and did not fire. That is no run. */
  not_triggered: z.boolean().optional(),
});

type Values = z.infer<typeof Config>;
const TraceStep = z.object({
  path: z.string(),
  timestamp: z.string(),
  result: written<Values>().optional(),
  error: z.string().optional(),
  template_errors: Texts.optional(),
  changed_variables: written<{
    trigger?: { entity_id?: string; id?: string; from_state?: Values; to_state?: Values };
    [name: string]: unknown;
  }>().optional(),
  child_id: z.object({ domain: z.string(), item_id: z.string(), run_id: z.string() }).optional(),
});
export const Trace = TraceSummary.extend({ trace: byName(z.array(TraceStep)), config: written<Values | null>() });

const Extracted = z.object({
  referenced_entities: Texts,
  missing_devices: Texts,
  missing_areas: Texts,
  missing_floors: Texts,
  missing_labels: Texts,
});

const loadedConfig = request({ entity_id: z.string() }, z.object({ config: z.unknown() }));
const helperList = request({}, z.array(Config));
const helperLists = Object.fromEntries(HELPER_KINDS.map((kind) => [`${kind}/list`, helperList]));
const between = { start_time: z.string(), end_time: z.string() };

export const COMMANDS = {
  'automation/config': loadedConfig,
  'blueprint/list': request(
    { domain: z.string() },
    byName(z.object({ metadata: Config.optional(), error: z.string().optional() })),
  ),
  call_service: request(
    {
      domain: z.string(),
      service: z.string(),
      target: Config.optional(),
      service_data: Config.optional(),
      return_response: z.boolean().optional(),
    },
    z.object({ response: z.unknown().optional() }),
  ),
  'config_entries/get': request({}, z.array(ConfigEntry)),
  'energy/get_prefs': request({}, EnergyPreferences),
  'energy/info': request({}, z.object({ cost_sensors: byName(z.string()) })),
  extract_from_target: request({ target: Config }, Extracted),
  'frontend/get_translations': request(
    { language: z.string(), category: z.string(), integration: Texts },
    z.object({ resources: byName(written<string>()) }),
  ),
  get_services: request({}, byName(byName(written<Action>()))),
  get_states: request({}, z.array(State)),
  'logbook/get_events': request({ ...between, entity_ids: Texts.optional() }, z.array(LogbookEntry)),
  'lovelace/config': request({ url_path: TextOrNull }, Config),
  'lovelace/dashboards/list': request(
    {},
    z.array(
      z.object({
        url_path: z.string(),
        title: written<string>(),
        mode: written<string>(),
        icon: written<string | undefined>(),
        show_in_sidebar: written<boolean>(),
        require_admin: written<boolean>(),
        filename: written<string | undefined>(),
      }),
    ),
  ),
  'recorder/get_statistics_metadata': request({ statistic_ids: Texts }, z.array(StatisticsMetadata)),
  'recorder/statistics_during_period': request(
    { ...between, statistic_ids: Texts, period: z.string(), types: Texts, units: byName(z.string()).optional() },
    byName(z.array(StatisticsRow)),
  ),
  'repairs/list_issues': request({}, z.object({ issues: z.array(Repair) })),
  'script/config': loadedConfig,
  'search/related': request({ item_type: z.string(), item_id: z.string() }, byName(Texts)),
  'system_log/list': request({}, z.array(LogEntry)),
  'trace/get': request({ domain: z.string(), item_id: z.string(), run_id: z.string() }, Trace),
  'trace/list': request({ domain: z.string(), item_id: z.string().optional() }, z.array(TraceSummary)),
  'update/release_notes': request({ entity_id: z.string() }, z.object({ release_notes: written<string | null>() })),
  ...(helperLists as Record<`${(typeof HELPER_KINDS)[number]}/list`, typeof helperList>),
};
