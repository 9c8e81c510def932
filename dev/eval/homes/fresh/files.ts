// Split by room, and in Home Assistant's older spelling.
export const FILES = {
  'configuration.yaml': `homeassistant:
  name: Casa Mezquite
  latitude: 32.22
  longitude: -110.97
  time_zone: America/Phoenix
  unit_system: us_customary
  language: es
  country: US
  currency: USD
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
input_boolean:
input_number:
input_select:
input_text:
input_datetime:
input_button:
group: !include partes/grupos.yaml
automation: !include_dir_merge_list automatizaciones
script: !include partes/guiones.yaml
scene: !include partes/escenas.yaml
`,
  'partes/escenas.yaml': '[]\n',
  'partes/grupos.yaml': `luces_de_afuera:
  name: Luces de afuera
  entities:
    - light.ramada
    - light.cochera
    - light.taller
`,
  'partes/guiones.yaml': `apagar_afuera:
  alias: Apagar afuera
  sequence:
    - service: homeassistant.turn_off
      entity_id: group.luces_de_afuera
`,
  'automatizaciones/taller.yaml': `# Que no se caliente la herramienta
- id: extractor_prende
  alias: Extractor del taller, prender
  trigger:
    platform: numeric_state
    entity_id: sensor.taller_temperatura
    above: 32
  action:
    service: switch.turn_on
    entity_id: switch.extractor

- id: extractor_apaga
  alias: Extractor del taller, apagar
  trigger:
    platform: numeric_state
    entity_id: sensor.taller_temperatura
    below: 27
  action:
    service: switch.turn_off
    entity_id: switch.extractor
`,
  'automatizaciones/patio.yaml': `- id: goteo
  alias: Riego de la huerta
  trigger:
    platform: time
    at: "05:30:00"
  action:
    - service: switch.turn_on
      entity_id: switch.goteo
    - delay:
        minutes: 20
    - service: switch.turn_off
      entity_id: switch.goteo
`,
};
