# A self-assessment against Home Assistant's Integration Quality Scale, which awards no tier to a custom integration.
rules:
  # Bronze
  action-setup: done
  appropriate-polling:
    status: exempt
    comment: The Bridge pushes every state.
  brands:
    status: done
    comment: The icons ship in the brand folder.
  common-modules: done
  config-flow: done
  config-flow-test-coverage:
    status: done
    comment: The tests fail unless they run every statement of the set-up, options and subentry flows.
  dependency-transparency:
    status: exempt
    comment: There are no requirements.
  docs-actions: done
  docs-conditions:
    status: exempt
    comment: There are no conditions.
  docs-high-level-description: done
  docs-installation-instructions: done
  docs-removal-instructions: done
  docs-triggers:
    status: exempt
    comment: There are no triggers. Finished turns are an event entity.
  entity-event-setup: done
  entity-unique-id: done
  has-entity-name: done
  runtime-data: done
  test-before-configure: done
  test-before-setup:
    status: exempt
    comment: >-
      A deliberate departure. The entry loads while the Bridge is down, so that the panel and the connection sensor can
      say so. The link retries by itself, a refused token starts reauthentication, and a wrong version raises a repair.
  unique-config-entry: done

  # Silver
  action-exceptions: done
  config-entry-unloading: done
  docs-configuration-parameters: done
  docs-installation-parameters: done
  entity-unavailable:
    status: done
    comment: The connection sensor, conversation agents and AI Tasks stay available, so that they can say what is wrong.
  integration-owner:
    status: done
    comment: The release script writes the publishing repository's owner into the manifest. The source names none.
  log-when-unavailable: done
  parallel-updates: done
  reauthentication-flow: done
  test-coverage:
    status: done
    comment: The tests fail unless they run over 95% of the statements of each module. Nothing is excluded.

  # Gold
  devices: done
  diagnostics: done
  discovery:
    status: done
    comment: The App is discovered through the Supervisor.
  discovery-update-info: done
  docs-data-update: done
  docs-examples: done
  docs-known-limitations: done
  docs-supported-devices:
    status: exempt
    comment: It connects to a service.
  docs-supported-functions: done
  docs-troubleshooting: done
  docs-use-cases: done
  dynamic-devices:
    status: exempt
    comment: There is one Bridge. A new schedule gets its switch without a reload.
  entity-category: done
  entity-device-class: done
  entity-disabled-by-default: done
  entity-translations:
    status: done
    comment: Names are translatable, but only English ships. Schedules, agents and AI Tasks have the names given to them.
  exception-translations:
    status: done
    comment: A refusal from the Bridge, and the reason why an AI Task failed, are English sentences in a placeholder.
  icon-translations: done
  reconfiguration-flow: done
  repair-issues: done
  stale-devices:
    status: exempt
    comment: There is one Bridge. A deleted schedule's switch is removed.

  # Platinum
  async-dependency:
    status: exempt
    comment: There is no dependency. The client is asynchronous.
  inject-websession: done
  strict-typing: done
