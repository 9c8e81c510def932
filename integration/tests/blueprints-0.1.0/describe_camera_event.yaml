blueprint:
  name: "Codex: describe a camera event"
  description: >-
    When a sensor turns on, one picture from a camera is sent to OpenAI, and Codex says what it shows. It changes
    nothing.
  domain: automation
  input:
    sensor:
      name: Sensor
      description: Motion, a door or a doorbell.
      selector:
        entity:
          filter:
            domain: binary_sensor
    camera:
      name: Camera
      selector:
        entity:
          filter:
            domain: camera
    question:
      name: What to ask
      default: Say in one sentence who or what is there, and what they are doing.
      selector:
        text:
          multiline: true
    cool_down:
      name: Cool-down
      description: After a run, triggers are ignored for this long. Each run uses some of your ChatGPT plan.
      default: 10
      selector:
        number:
          min: 1
          max: 1440
          mode: box
          unit_of_measurement: min
    deliver:
      name: What to do with the answer
      description: >-
        The answer is `{{ codex.text }}`. By default it becomes a notification in Home Assistant, which every user
        can read.
      default:
        - action: persistent_notification.create
          data:
            title: Camera event
            # As Markdown, the answer could load a picture from anywhere.
            message: "{{ codex.text | replace('<', '&lt;') | replace('[', '&#91;') }}"
      selector:
        action:

mode: single
max_exceeded: silent

variables:
  camera: !input camera
  question: !input question
  cool_down: !input cool_down

triggers:
  - trigger: state
    entity_id: !input sensor
    from: "off"
    to: "on"

conditions:
  - alias: The cool-down has passed
    condition: template
    value_template: >-
      {{ now().timestamp() - as_timestamp(this.attributes.last_triggered, 0) >= cool_down * 60 }}

actions:
  - action: codex_bridge.run
    data:
      read_only: true
      attachments: "media-source://camera/{{ camera }}"
      prompt: "This picture was just taken by a camera at home. Answer in plain text. {{ question }}"
    response_variable: codex
  - sequence: !input deliver
