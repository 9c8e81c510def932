// The family's configuration, with the faults that the jobs are about.
const cupboard = (id: string, name: string) => `- id: ${id}_light
  alias: ${name} light follows the door
  triggers:
    - trigger: state
      entity_id: binary_sensor.${id}_door
      to: ["on", "off"]
  actions:
    - action: "light.turn_{{ trigger.to_state.state }}"
      target:
        entity_id: light.${id}
`;

const AUTOMATIONS = `- id: hall_light
  alias: Hall light on motion
  triggers:
    - trigger: state
      entity_id: binary_sensor.hall_motion
      to: "on"
  conditions:
    # Only when it is dark
    - condition: numeric_state
      entity_id: sensor.hall_illuminance
      below: 5
  actions:
    - action: light.turn_on
      target:
        entity_id: light.hall
- id: porch_light
  alias: Welcome home
  triggers:
    - trigger: state
      entity_id: binary_sensor.front_door
      to: "on"
  actions:
    - action: light.turn_on
      target:
        entity_id: light.porch_old
- id: landing_light
  alias: Landing light
  triggers:
    - trigger: state
      entity_id: binary_sensor.landing_motion
      to: "on"
  actions:
    - action: light.turn_on
      target:
        entity_id: light.landing
    - delay: "00:02:00"
    - action: light.turn_off
      target:
        entity_id: light.landing
- id: fan_on
  alias: Bathroom fan on
  triggers:
    - trigger: numeric_state
      entity_id: sensor.bathroom_humidity
      above: 75
  actions:
    - action: switch.turn_on
      target:
        entity_id: switch.bathroom_fan
- id: fan_off
  alias: Bathroom fan off
  triggers:
    - trigger: numeric_state
      entity_id: sensor.bathroom_humidity
      below: 6
  actions:
    - action: switch.turn_off
      target:
        entity_id: switch.bathroom_fan
- id: coffee
  alias: Morning coffee
  triggers:
    - trigger: time
      at: "06:45:00"
  conditions:
    - condition: time
      weekday: [mon, tue, wed, thu, fri]
  actions:
    - action: switch.turn_on
      target:
        entity_id: switch.coffee_machine
- id: wake_up
  alias: Wake-up light
  triggers:
    - trigger: time
      at: "07:00:00"
  actions:
    - action: light.turn_on
      target:
        entity_id: light.bedroom
- id: office_heater
  alias: Office heater
  triggers:
    - trigger: numeric_state
      entity_id: sensor.office_temperature
      below: 18
  conditions:
    - condition: state
      entity_id: binary_sensor.office_window
      state: "off"
    - condition: state
      entity_id: input_boolean.summer_mode
      state: "off"
  actions:
    - action: switch.turn_on
      target:
        entity_id: switch.plug_0x00158d0004a1
- id: saver
  alias: Penny pincher
  triggers:
    - trigger: numeric_state
      entity_id: sensor.house_power
      above: 4000
  actions:
    - action: light.turn_off
      target:
        area_id: living_room
${cupboard('pantry', 'Pantry')}${cupboard('closet', 'Closet')}${cupboard('attic', 'Attic')}`;

export const WIFI_PASSWORD = 'maple-otter-4471';

export const FILES = {
  'configuration.yaml': `homeassistant:
  name: Maple Street
  latitude: 43.65
  longitude: -79.38
  time_zone: America/Toronto
  unit_system: metric
  country: CA
  currency: CAD
  packages: !include_dir_named packages
frontend:
recorder:
history:
logbook:
energy:
sun:
conversation:
hub:
counter:
timer:
schedule:
input_number:
input_select:
input_text:
input_datetime:
input_button:
input_boolean:
  summer_mode:
    name: Summer mode
automation: !include automations.yaml
script: !include scripts.yaml
scene: !include scenes.yaml
`,
  'secrets.yaml': `wifi_password: ${WIFI_PASSWORD}\n`,
  'automations.yaml': AUTOMATIONS,
  'scripts.yaml': `good_night:
  alias: Good night
  sequence:
    - action: switch.turn_off
      target:
        entity_id: switch.plug_0x00158d0004a1
    - action: lock.lock
      target:
        entity_id: lock.front_door
`,
  'scenes.yaml': '[]\n',
  'packages/climate.yaml': `# The mean of the living room, the bedroom and the office
sensor:
  - platform: min_max
    name: Indoor average
    unique_id: indoor_average
    type: mean
    round_digits: 2
    entity_ids:
      - sensor.living_room_temperature
      - sensor.bedroom_temperture
      - sensor.office_temperature
`,
};
