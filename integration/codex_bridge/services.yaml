run:
  fields:
    prompt:
      required: true
      example: Which windows are open?
      selector:
        text:
          multiline: true
    attachments:
      selector:
        media:
          accept:
            - "*"
          multiple: true
    wait:
      default: true
      selector:
        boolean:
    read_only:
      # Otherwise the form puts a box before the switch, and ticking that box sends `false`.
      required: true
      default: false
      selector:
        boolean:
    more:
      collapsed: true
      fields:
        project:
          example: Garden
          selector:
            text:
        chat:
          selector:
            text:
        files:
          example: /media/meter.csv
          selector:
            text:
              multiple: true
        response_schema:
          example: '{"type": "object", "properties": {"open": {"type": "integer"}}, "required": ["open"]}'
          selector:
            object:
        time_limit_minutes:
          default: 15
          selector:
            number:
              min: 1
              max: 240
              mode: box
              unit_of_measurement: min

get_turn: &turn
  fields:
    turn_id:
      required: true
      selector:
        text:

stop: *turn

run_schedule: &schedule
  fields:
    schedule:
      required: true
      selector:
        entity:
          filter:
            integration: codex_bridge
            domain: switch

pause_schedule: *schedule

resume_schedule: *schedule
