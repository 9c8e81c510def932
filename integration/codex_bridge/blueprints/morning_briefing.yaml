blueprint:
  name: "Codex: morning briefing"
  description: >-
    Codex looks at your home each morning and sums up what matters today. It changes nothing. Its access to the home
    must be at least "Look, but change nothing".
  domain: automation
  input:
    at:
      name: Time
      default: "07:00:00"
      selector:
        time:
    topics:
      name: What to cover
      default: Today's weather and calendar, anything left open or on, low batteries, and devices that are offline.
      selector:
        text:
          multiline: true
    cool_down:
      name: Cool-down
      description: >-
        After a run, triggers are ignored for this long. Trying it with "Run actions" does not count. Each run uses some
        of your ChatGPT plan.
      default: 720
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
            title: Morning briefing
            # As Markdown, the answer could load a picture from anywhere.
            message: "{{ codex.text | replace('<', '&lt;') | replace('[', '&#91;') }}"
      selector:
        action:

# The second run is for "Run actions".
mode: parallel
max: 2
max_exceeded: silent

variables:
  topics: !input topics
  cool_down: !input cool_down

triggers:
  - trigger: time
    at: !input at

conditions:
  - alias: The cool-down has passed
    condition: template
    # A run at another time of day was a try, which must not cost the briefing.
    value_template: >-
      {% set last = as_timestamp(this.attributes.last_triggered, 0) | int %}
      {{ now().timestamp() - last >= cool_down * 60
         or (trigger.platform == 'time' and last | timestamp_custom('%X') != now().strftime('%X')) }}

actions:
  - action: codex_bridge.run
    data:
      read_only: true
      prompt: >-
        Write the morning briefing for {{ now().date() }}, in at most 120 words of plain text. Look at the home first,
        and leave out whatever is as it should be. Cover: {{ topics }}
    response_variable: codex
  - sequence: !input deliver
