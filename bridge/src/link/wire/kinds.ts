/** The kinds of item that are always written in YAML. */
export const YAML_KINDS = ['automation', 'script', 'scene', 'template'] as const;

/** The helpers that are either written in YAML or kept in a list of Home Assistant's. */
export const HELPER_KINDS = [
  'input_boolean',
  'input_button',
  'input_datetime',
  'input_number',
  'input_select',
  'input_text',
  'counter',
  'timer',
  'schedule',
] as const;
