blueprint:
  name: "Codex: explain a new error"
  description: >-
    When a new error appears in the log, Codex says what it means and what to do. It changes nothing. Its access to the
    home must be at least "Look, but change nothing", and `configuration.yaml` needs `fire_event: true` under
    `system_log:`.
  domain: automation
  input:
    memory:
      name: Where to remember errors
      description: A text helper for this automation alone. It keeps a short code for each error that was explained.
      selector:
        entity:
          filter:
            domain: input_text
    cool_down:
      name: Cool-down
      description: After a run, triggers are ignored for this long. Each run uses some of your ChatGPT plan.
      default: 60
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
            title: A new error
            # As Markdown, the answer could load a picture from anywhere.
            message: "{{ codex.text | replace('<', '&lt;') | replace('[', '&#91;') }}"
      selector:
        action:

mode: single
max_exceeded: silent

variables:
  memory: !input memory
  cool_down: !input cool_down
  error: "{{ trigger.event.data if trigger.event is defined else {'name': 'any logger', 'message': ['']} }}"
  # Numbers differ between repeats of one error.
  code: "e{{ ((error.name ~ error.message[0]) | regex_replace('[0-9]+', '') | md5)[:5] }}"

triggers:
  - trigger: event
    event_type: system_log_event
    event_data:
      level: ERROR
  - trigger: event
    event_type: system_log_event
    event_data:
      level: CRITICAL

conditions:
  - alias: The cool-down has passed
    condition: template
    value_template: >-
      {{ now().timestamp() - as_timestamp(this.attributes.last_triggered, 0) >= cool_down * 60 }}
  - alias: The error is new
    condition: template
    value_template: "{{ code not in states(memory).split() }}"
  - alias: It is not about Codex or this automation
    condition: template
    value_template: "{{ 'codex_bridge' not in error.name and not error.name.endswith(this.entity_id) }}"

actions:
  - action: codex_bridge.run
    data:
      read_only: true
      # The error's text may hold a password, so Codex reads it from the log, where that is masked.
      prompt: >-
        Home Assistant has just logged an error from {{ error.name | regex_replace('[^\\w. ]', '') }}. Find it in the
        log. In at most 100 words of plain text, say what it means, whether it matters, and what to do.
    response_variable: codex
  - action: input_text.set_value
    target:
      entity_id: !input memory
    data:
      value: "{{ (code ~ ' ' ~ states(memory))[:state_attr(memory, 'max')] }}"
  - sequence: !input deliver
