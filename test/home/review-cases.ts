// Parts of automations, each with what review must say of it. They are written as YAML, as a model writes them.

const when = (trigger: string) => `triggers: [${trigger}]\nactions: []`;
const IDLE = 'triggers: [{trigger: event, event_type: never}]';
const only = (condition: string) => `${IDLE}\nconditions: [${condition}]\nactions: []`;
const does = (...steps: string[]) => `${IDLE}\nactions: [${steps.join(', ')}]`;
const asks = (code: string) => only(JSON.stringify(`{{ ${code} }}`));
const state = (id: string, rest: string) => when(`{trigger: state, entity_id: ${id}, ${rest}}`);
const below = (id: string, rest = '') => only(`{condition: numeric_state, entity_id: ${id}, below: 5, ${rest}}`);
const call = (action: string, target: string, data = '') => `{action: ${action}, target: {${target}}, data: {${data}}}`;
const HALL = 'entity_id: light.hall';
const WRONG = call('light.turn_on', 'entity_id: switch.coffee_machine');
const withIds = (rest: string) =>
  `triggers: [{trigger: event, event_type: a, id: arrive}, {trigger: event, event_type: b}]\n${rest}`;
const blueprint = (name: string, input: string, rest = '') =>
  `use_blueprint: {path: me/${name}.yaml, input: {${input}}}\n${rest}`;

/** Each is a kind of item, its YAML, and a part of what is said. */
type Case = [kind: string, yaml: string, said: string];
const automations = (...cases: [string, string][]) => cases.map((each): Case => ['automation', ...each]);

export const REFUSED: Record<string, Case[]> = {
  states: [
    ...automations(
      [state('binary_sensor.front_door', 'to: open'), 'never "open". Use "on"'],
      [when('{platform: state, entity_id: binary_sensor.hall_motion, from: Clear}'), 'Use "off"'],
      [state('cover.garage_door', 'to: "on"'), 'never "on". Use "open"'],
      [state('lock.front_door', 'to: "on"'), 'never "on". It has:'],
      [state('lock.front_door', 'not_to: [Locked]'), 'Use "locked"'],
      [state('lock.front_door', 'to: [jammed, unlokced]'), 'Use "unlocked"'],
      [state('[cover.garage_door, binary_sensor.front_door]', 'to: closed'), 'front_door is never "closed". Use "off"'],
      [state('input_number.level', 'to: "20"'), 'Use "20.0"'],
      [state('input_button.bell', 'to: "on"'), 'is a time'],
      [state('sensor.hall_illuminance', 'to: dark'), 'is a number, never "dark"'],
      [state('sensor.washer', 'to: done'), 'It has: "idle", "running"'],
      [state('person.ann', 'to: away'), 'Use "not_home"'],
      [state('person.ann', 'to: work'), 'Use "Work"'],
      [state('weather.home', 'to: Partly cloudy'), 'Use "partlycloudy"'],
      [state('climate.hall', 'to: heating'), 'Use "heat"'],
      [state('climate.hall', 'attribute: hvac_action, to: Heating'), 'Use "heating"'],
      [state('light.garage', 'to: "On"'), 'Use "on"'],
      [state('sensor.note', 'to: "{{ 1 }}"'), 'none is rendered'],
      [when('{triggers: [{trigger: state, entity_id: light.porch, to: lit}]}'), 'never "lit"'],
      [only('{or: [{not: [{condition: state, entity_id: input_select.house_mode, state: Home}]}]}'), 'Use "home"'],
      [does('{wait_for_trigger: {trigger: state, entity_id: timer.tea, to: finished}}'), 'never "finished"'],
      [does('{repeat: {until: {condition: state, entity_id: light.hall, state: dim}, sequence: []}}'), 'never "dim"'],
      [does(call('input_select.select_option', 'entity_id: input_select.house_mode', 'option: "Off"')), 'Use "off"'],
      [does(call('input_number.set_value', 'entity_id: input_number.level', 'value: 500')), 'from 0 to 100'],
      [asks("is_state('binary_sensor.front_door', 'closed')"), 'Use "off"'],
      [asks("'lock.front_door' is is_state(['Unlocked'])"), 'Use "unlocked"'],
      [asks("states.cover.garage_door.state in ['Open']"), 'Use "open"'],
      [asks("'ON' != states['light.hall'].state"), 'Use "on"'],
      [asks("states('light.hall') == true"), 'never equals true'],
      [only(`"{% set door = states('binary_sensor.front_door') %}{{ door == 'opened' }}"`), 'Use "on"'],
      [`${state('light.porch', 'to: ~')}\nconditions: "{{ trigger.to_state.state == 'Off' }}"`, 'Use "off"'],
    ),
    ['scene', 'entities: {cover.garage_door: {state: Closed}}', 'Use "closed"'],
    ['script', 'sequence: [{condition: state, entity_id: lock.front_door, state: "off"}]', 'Use "locked"'],
    ['template', `binary_sensor: [{name: NAME, state: "{{ is_state('light.porch', 'true') }}"}]`, 'Use "on"'],
  ],
  'attributes and numbers': [
    ...automations(
      [state('light.hall', 'attribute: brigthness'), 'Use "brightness"'],
      [state('input_select.house_mode', 'attribute: option'), 'Use "options"'],
      [asks("state_attr('weather.home', 'Temperature') > 3"), 'Use "temperature"'],
      [asks('states.light.kitchen.attributes.brightnes | int(0)'), 'Use "brightness"'],
      [asks("is_state_attr('climate.hall', 'hvac_acton', 'idle')"), 'Use "hvac_action"'],
      [below('weather.home'), 'never a number. These attributes are: "temperature"'],
      [below('binary_sensor.front_door'), 'never a number'],
      [when('{trigger: time, at: ["07:00", {entity_id: sensor.note, offset: -5}]}'), 'sensor.note gives no time'],
      [only('{condition: time, after: sensor.hall_illuminance}'), 'gives no time'],
      [below('sensor.washer'), 'never a number'],
      [below('sensor.hall_illuminance', 'above: 30'), 'above 30 and below 5'],
      [when('{platform: numeric_state, entity_id: light.hall, above: 5}'), 'never a number'],
      [asks("states('climate.hall') | float(0) > 20"), 'never a number'],
      [asks("states('sensor.hall_illuminance') < 20"), '| float'],
    ),
    ['scene', 'entities: {light.hall: {state: "on", brighness: 3}}', 'Use "brightness"'],
  ],
  'targets and data': [
    ...automations(
      [does(call('light.turn_on', 'area_id: Living room')), 'no area "Living room". Use "living_room"'],
      [does(call('light.turn_on', 'floor_id: upstair')), 'Use "upstairs"'],
      [does(call('light.turn_on', 'label_id: nowhere')), 'no label "nowhere"'],
      [does(call('light.turn_on', 'device_id: light.hall')), 'Give it as entity_id'],
      [does(call('light.turn_on', `device_id: ${'a'.repeat(32)}`)), 'no device'],
      [does('{service: light.turn_off, data: {area_id: kitchn}}'), 'Use "kitchen"'],
      [when('{trigger: light.turned_on, target: {area_id: bedrom}}'), 'Use "bedroom"'],
      [only('{condition: light.is_on, target: {entity_id: lock.front_door}}'), 'does not work on lock.front_door'],
      [asks("area_entities('Kichen') | count"), 'Use "kitchen"'],
      [does('{action: light.turn_on}'), "at least one of ['entity_id', "],
      [does(call('light.turn_on', HALL, 'brightness_pct: 300')), 'rejects brightness_pct 300'],
      [does(call('light.turn_on', HALL, 'brightness: 3, brightness_pct: 3')), 'light.turn_on rejects'],
      [does(call('light.turn_on', 'entity_id: "{{ x }}"', 'transtion: "{{ 2 }}"')), 'Use "transition"'],
      [does(call('cover.set_cover_position', 'entity_id: cover.garage_door')), 'rejects position'],
      [does(call('light.turn_on', HALL, 'color_temp: 300')), 'Use "color_temp_kelvin"'],
      [does('{action: light.turn_on}'), 'rejects its data'],
      [does(call('weather.get_forecasts', 'entity_id: weather.home', 'type: daily')), 'needs a response_variable'],
      [does('{service: switch.turn_off, entity_id: "switch.coffee_machine, light.hall"}'), 'Use "light.turn_off"'],
      [does(call('homeassistant.turn_on', 'entity_id: lock.front_door')), 'does not work on lock.front_door'],
      [
        does(`{parallel: [{choose: [{conditions: [], sequence: [{if: [], then: [], else: [${WRONG}]}]}]}]}`),
        'Use "switch.turn_on"',
      ],
    ),
    ['script', `sequence: [{repeat: {count: 2, sequence: [${WRONG}]}}]`, 'Use "switch.turn_on"'],
    ['template', `button: [{name: NAME, press: [${WRONG}]}]`, 'Use "switch.turn_on"'],
  ],
  'trigger ids and blueprints': automations(
    [withIds('conditions: {condition: trigger, id: arrived}\nactions: []'), 'id "arrived". Use "arrive"'],
    [withIds('actions: [{if: [{condition: trigger, id: [arrive, 0]}], then: []}]'), 'id "0"'],
    [withIds(`conditions: "{{ trigger.id == 'leave' }}"\nactions: []`), 'id "leave"'],
    [blueprint('ring', 'lamp: light.porch', 'trigger: []'), 'The empty "trigger" overrides'],
    [blueprint('ring', 'lamp: switch.coffee_machine'), 'does not work on switch.coffee_machine'],
    [blueprint('watch', 'door: binary_sensor.front_door, wanted: open'), 'Use "on"'],
    [blueprint('watch', 'door: light.hall, wanted: "on", rom: hall'), 'no input "rom". Use "room"'],
    [blueprint('watch', 'door: light.hall, wanted: "on", room: hal'), 'no area "hal". Use "hall"'],
    [blueprint('watch', `door: light.hall, wanted: "off", extra: [${WRONG}]`), 'Use "switch.turn_on"'],
  ),
};

export const DOUBTED: Case[] = automations(
  [does(call('cover.open_cover', 'area_id: kitchen')), 'reaches nothing in the area "kitchen"'],
  [does(call('lock.lock', 'floor_id: upstairs')), 'reaches nothing in the floor "upstairs"'],
  [does(call('cover.set_cover_position', 'entity_id: cover.garage_door', 'position: 5')), 'does not support'],
  [does(call('light.turn_on', 'entity_id: light.kitchn')), 'The nearest is light.kitchen'],
  [state('sensor.note', 'attribute: mood'), 'no attribute "mood" at present'],
  [state('weather.home', 'attribute: ozone'), 'no attribute "ozone" at present'],
  [state('sensor.note', 'to: Hello'), 'Use "hello"'],
  [state('person.ann', 'to: Gym'), 'not known to be "Gym"'],
  [state('input_select.house_mode', 'to: [home, holiday]'), 'never "holiday"'],
  [below('sensor.note'), 'not a number at present'],
  [blueprint('ring', 'lamp: light.hall', 'actions: [{delay: 1}]'), 'Its own "actions" overrides'],
  [blueprint('watch', 'door: lock.front_door, wanted: locked'), 'is for a binary_sensor or light'],
);

export const SOUND = [
  state('light.hall', 'attribute: brightness'),
  state('light.garage', 'attribute: anything, to: 3'),
  state('light.garage', 'from: [unavailable, unknown, none], to: "on"'),
  state('[cover.garage_door, binary_sensor.front_door]', 'to: [open, "on"]'),
  state('binary_sensor.front_door', 'to: ["on", open]'),
  state('binary_sensor.front_door', 'to: open, enabled: false'),
  state('sensor.note', 'to: goodbye'),
  state('sensor.hall_illuminance', 'to: "8"'),
  state('person.ann', 'from: Work, to: not_home'),
  state('climate.hall', 'attribute: hvac_action, to: idle'),
  only('{condition: state, entity_id: input_select.house_mode, state: input_select.house_mode}'),
  below('light.hall', 'attribute: brightness'),
  below('light.hall', 'value_template: "{{ state.attributes.brightness }}"'),
  below('input_number.level', 'above: sensor.hall_illuminance'),
  asks("state_attr('light.hall', 'humidifier.mode') is none"),
  asks("state_attr('sensor.note', 'mood') | default(0) or states('light.hall') | upper == 'ON'"),
  asks("'o' in states('light.hall') and states('light.hall') in 'on off'"),
  asks("states.light.hall.attributes.get('brightness') and area_entities('Living Room')"),
  asks("states('sensor.hall_illuminance') | float(0) < 20"),
  does(call('light.turn_on', HALL, 'brightness_pct: "{{ 30 }}", rgb_color: ["{{ 1 }}", 2, 3]')),
  does('{action: light.turn_on, target: "{{ where }}", data: "{{ how }}"}'),
  does('{action: "light.turn_{{ x }}", target: {area_id: "{{ room }}"}}'),
  does(call('light.turn_off', 'entity_id: all'), call('light.turn_off', 'entity_id: none')),
  does(call('homeassistant.toggle', 'entity_id: [light.hall, switch.coffee_machine]')),
  does(call('homeassistant.update_entity', 'entity_id: sensor.note')),
  does(call('light.turn_on', 'entity_id: group.lamps'), call('cover.close_cover', 'area_id: [garage, hall]')),
  does(call('light.turn_on', 'area_id: garage')),
  does(`{enabled: false, sequence: [${WRONG}]}`, '{event: x, event_data: {action: light.turn_on, area_id: mine}}'),
  withIds('conditions: {condition: trigger, id: [arrive, 1]}\nactions: []'),
  when('{trigger: light.turned_on, target: {floor_id: upstairs}}'),
  blueprint('ring', 'lamp: light.bedroom'),
  blueprint('watch', 'door: binary_sensor.hall_motion, wanted: "on"'),
];

export const BLUEPRINTS = {
  'blueprints/automation/me/ring.yaml': `blueprint: {name: Lamp on a ring, domain: automation, input: {lamp: {}}}
triggers: [{trigger: event, event_type: ring}]
actions: [{action: light.turn_on, target: {entity_id: !input lamp}}]
`,
  'blueprints/automation/me/watch.yaml': `blueprint:
  name: Watch
  domain: automation
  input:
    door: {selector: {entity: {filter: {domain: [binary_sensor, light]}}}}
    wanted:
    room: {default: [], selector: {area: }}
    extra: {default: [], selector: {action: }}
triggers: [{trigger: state, entity_id: !input door, to: !input wanted}]
actions:
  - if: "{{ trigger.entity_id.startswith('light.') }}"
    then: [{action: light.turn_off, target: {entity_id: !input door, area_id: !input room}}]
    else: !input extra
`,
};

export const SIX_SLIPS = `alias: Porch welcome
triggers:
  - trigger: state
    entity_id: binary_sensor.front_door
    to: open
conditions:
  - condition: state
    entity_id: input_select.house_mode
    state: "Off"
  - condition: numeric_state
    entity_id: weather.home
    attribute: temprature
    below: 10
actions:
  - action: light.turn_on
    target:
      area_id: front_porch
    data:
      brightness_percent: 30
  - action: light.turn_on
    target:
      entity_id: switch.coffee_machine
`;
