import { type Config, isConfig, isScalar, MAX_DEPTH, words } from './config.ts';

/** Gives the value to draw with, or nothing. */
type Rule = (value: unknown, depth: number) => unknown;

/** A longer period would have the recorder read a great deal for a mere preview. */
const MAX_HOURS = 31 * 24;
const MAX_DAYS = 366;

const matching =
  (pattern: RegExp): Rule =>
  (value) =>
    isScalar(value) && pattern.test(String(value)) ? value : undefined;
const atMost =
  (limit: number): Rule =>
  (value) =>
    isScalar(value) && Number(value) >= 0 ? Math.min(Number(value), limit) : undefined;
const oneOrMany =
  (rule: Rule): Rule =>
  (value, depth) =>
    Array.isArray(value) ? value.flatMap((each) => rule(each, depth) ?? []) : rule(value, depth);

const text: Rule = (value) => (isScalar(value) ? value : undefined);
/** Some of these end up in CSS, so the only brackets are a colour's. */
const word = matching(/^(?:[\p{L}\p{N}_ .,:#%+-]*|(?:rgba?|hsla?)\([\d .,%/]*\)|var\(--[\w-]+-color\))$/u);
const group =
  (otherwise: Rule): Rule =>
  (value, depth) =>
    isConfig(value) ? safeSettings(value, undefined, depth + 1) : otherwise(value, depth);
/** Whether there is an action decides how a card looks. What it would do is not passed on. */
const action: Rule = (value) => ({ action: isConfig(value) && value.action === 'none' ? 'none' : 'more-info' });

const RULES: [Rule, string][] = [
  [
    oneOrMany(text),
    `title heading label text description content unit prefix suffix action_name content_label sidebar_label
     entity entity_id area attribute state value state_content options effects sources sound_modes preset_modes`,
  ],
  [
    oneOrMany(word),
    `type color icon_color alert_color clear_color state_color icon_height vertical style size columns rows square
     show_name show_names show_icon show_state show_empty show_header_toggle show_current show_forecast show_labels
     show_current_as_primary show_entity_picture show_mute_button show_seconds show_last_changed show_add_event
     hide_state hide_legend hide_completed hide_create hide_section_headers hide_disabled_controls disabled text_only
     content_only no_background pulse heading_style features_position secondary_info secondary_info_attribute format
     time_format time_zone date_format date_size clock_size clock_style face_style seconds_motion ticks border
     min max step needle green yellow red from graph detail chart_type stat_type stat_types logarithmic_scale
     min_y_axis max_y_axis fit_y_data expand_legend split_device_classes label_position name_detail
     offset start end days hours minutes seconds forecast_type forecast_slots round_temperature precipitation_type
     initial_view add_event_size add_event_style display_order states modes hvac_modes fan_modes fan_speeds swing_modes
     swing_horizontal_modes operation_modes commands actions backup alert_classes sensor_classes exclude_entities
     aspect_ratio card_size device_id area_id floor_id label_id position opacity grid_columns grid_rows min_columns
     max_columns min_rows max_rows column_span row_span dense_section_placement top_margin layout badges_position
     badges_wrap max_width collection_key energy_date_selection link_dashboard max_devices types`,
  ],
  [
    oneOrMany(group(word)),
    `grid_options layout_options view_layout severity segments limits target controls period due_date_period calendar
     rolling_window fixed_period duration`,
  ],
  [oneOrMany(group(text)), 'name state_filter buttons'],
  [action, 'tap_action icon_tap_action image_tap_action'],
  [matching(/^(?:mdi|hass):[\w-]+$/), 'icon'],
  [matching(/^(?:[=!<>]=|[<>]|in|not in)$/), 'operator'],
  [matching(/^(?:compact|icon|picture|minimal|standard|complete)$/), 'display_type'],
  [atMost(MAX_HOURS), 'hours_to_show'],
  [atMost(MAX_DAYS), 'days_to_show'],
];
const RULE_OF = new Map(RULES.flatMap(([rule, names]) => [...words(names)].map((name) => [name, rule] as const)));

/** These do not show, so leaving them out is not worth a mention. */
const UNSEEN = words(`
  path subview back_path visible show_icon_and_title hold_action double_tap_action icon_hold_action
  icon_double_tap_action item_tap_action confirmation action service service_data data`);

/** The settings that are known only to name, arrange or colour. `leftOut` hears of the others. */
export function safeSettings(config: Config, leftOut?: (name: string, value: unknown) => void, depth = 0): Config {
  const safe: Config = {};
  if (depth > MAX_DEPTH) return safe;
  for (const [name, value] of Object.entries(config)) {
    if (value == null || UNSEEN.has(name)) continue;
    const kept = RULE_OF.get(name)?.(value, depth);
    if (kept !== undefined) safe[name] = kept;
    // A part that is drawn more plainly than written is not hidden from the person.
    if (kept === undefined || (typeof kept === 'number' && kept !== Number(value))) leftOut?.(name, value);
  }
  return safe;
}
