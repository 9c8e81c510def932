set:
  name: Report a state
  description: Makes a simulated device report a state.
  fields:
    entity_id:
      required: true
      selector:
        entity:
    state:
      required: true
      selector:
        text:
