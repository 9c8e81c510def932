import { join } from 'node:path';
import type { GeneratedFile } from '../sandbox/shim.ts';

/** A model may see only the names, so each says when it applies. */
const SKILLS = [
  {
    name: 'write-home-automation',
    description: 'Write or change a Home Assistant automation, script or scene.',
    body: `# Write an automation

1. Find the real entities with \`home_search\`, and their states and units with \`home_states\`. Never guess an id. If two
   could be meant, ask.
2. Check with \`home_references\` what already acts on them. Changing that is better than adding a rival. Read it with
   \`home_config\`.
3. Check each action's fields with \`home_actions\`.
4. Run your draft with \`home_rehearse\`. Write the scenarios from what the person asked for, not from your YAML: the
   usual case, one in which nothing should happen, and one that is awkward, such as a second trigger during a delay.
   Give each the states and the time of day that it depends on. Skip this run if the draft needs a new helper or
   blueprint, which only \`home_propose\` can rehearse.
5. Propose it with \`home_propose\`, with those scenarios and any helper that it needs. To edit, use \`replace\`, which
   keeps comments. If a scenario fails, mend the automation; change an expectation only if it was wrong.
6. Tell the person what the result's \`rehearsal\` says of last week, and each concern. What is \`left_out\` was not
   tried. Nothing changes until they approve, so say "proposed", not "done".

## Finish the job

Get the fields of these kinds from \`home_kinds\`, and put them in the same proposal.

- \`call\` runs an action once the rest has applied, such as switching on the new helper.
- \`file\` writes a blueprint at \`blueprints/automation/FOLDER/NAME.yaml\`. Look-alike automations can then each become
  \`use_blueprint\` with the path \`FOLDER/NAME.yaml\`. Keep their ids.
- Give \`carry_on\` only if something can be checked or done only after approval.

## A scenario

\`\`\`json
{"name": "Motion at night lights the hall for two minutes", "start": "23:00",
 "states": {"binary_sensor.hall_motion": "off", "light.hall": "off"},
 "steps": [{"after_seconds": 1, "entity_id": "binary_sensor.hall_motion", "state": "on"}],
 "expect": [{"after_seconds": 5, "entity_id": "light.hall", "state": "on"},
            {"after_seconds": 125, "action": "light.turn_off", "entity_id": "light.hall", "times": 1}]}
\`\`\`

A step may also be \`{"event", "data"}\`, or \`{"action", "target", "data"}\`, which is how a script is started.

## Get it right

- Use \`triggers\`, \`conditions\` and \`actions\`, and give an \`alias\` and a \`description\` in the person's words.
- Prefer built-in triggers and conditions to templates, and entity or area targets to device ids.
- Quote \`"on"\`, \`"off"\` and times. Give \`float\` and \`int\` a default.
- A state trigger with neither \`from\` nor \`to\` also fires on attributes. To ignore a device that reconnects, add
  \`not_from: [unavailable, unknown]\`.
- A \`numeric_state\` trigger fires only on crossing its limit. Leave a gap between the limits for on and off.
- The default mode \`single\` drops a trigger during a delay. A motion light needs \`restart\`.
- A restart forgets \`for\`, \`delay\` and waits. For anything long, use a timer helper with \`restore: true\`.
  Its id is its name in lower case with underscores.
- Night spans midnight: use the state \`below_horizon\` of \`sun.sun\`, or join two sun conditions with \`or\`.
- Say so plainly if it could unlock, open, disarm or heat while nobody is there.

End with one sentence on when it will run.`,
  },
  {
    name: 'debug-automation-traces',
    description: 'Find out from its traces why a Home Assistant automation or script did or did not run.',
    body: `# Read a trace

Start with \`home_traces\`. Compare the times of the stored runs with when the person expected one, and pass that
\`run_id\`. Only the last few runs are kept, so a missing old run proves nothing. For such a run, call \`home_rehearse\`
with the \`id\`, \`start\` and \`end\`: it plays what was recorded then through today's version. \`decided_by\` is the weightiest turn
that the run took, and \`also\` has the others: pick the one that guards what the person missed.

| What you see | Look next |
| --- | --- |
| No run | Is it off or not loaded (\`home_problems\`)? Did the trigger's entity really change, and for long enough (\`home_history\`)? |
| No id, so no traces | Offer to give it one |
| A condition stopped it | The value that it read then, not the value now. Check units, \`unavailable\` and times that span midnight |
| It was already running | Its \`mode\`, and any delay or wait |
| An error | The failing step, \`home_log\`, and the action's fields (\`home_actions\`) |
| It finished, to no effect | Was the target unavailable? Did something undo it (\`home_logbook\`, \`home_references\`)? |

Do not run the automation to find out: that skips its trigger, and acts on the home. Rehearse it instead. If something
was \`left_out\`, a rehearsal cannot show that it would not have run.

Answer with the cause first, then the time and value that show it. Say what is only a guess. Offer the smallest fix
through \`home_propose\`, with a scenario of what went wrong.`,
  },
  {
    name: 'edit-home-dashboard',
    description: 'Create a Home Assistant dashboard, or add or rearrange its views and cards.',
    body: `# Edit a dashboard

1. Read the dashboard with \`home_config\`, and follow its style. Find entities with \`home_search\`.
2. Propose the smallest change with \`home_propose\`, kind \`dashboard\`. A view of the type \`sections\` keeps its cards at
   \`views/0/sections/0/cards\`; others at \`views/0/cards\`. A list's path adds to it, and an item's path replaces the item.
   \`home_kinds\` gives the fields. \`move_to\` moves a card.
3. The path \`""\` creates, replaces or deletes a whole dashboard. Taking over a generated one replaces all its cards, so
   prefer a new dashboard. Change one in YAML with the kind \`file\`.
4. Keep a card that shows \`[redacted]\` exactly as you read it. The person sees the new view drawn before they approve.

## Choose cards

- For a new view, use \`sections\`: one \`grid\` for each room or task, starting with a \`heading\` card.
- \`tile\` suits most things, with \`features\` for brightness, position or temperature.
- \`history-graph\` suits hours and days; \`statistics-graph\` suits weeks and meters.
- Use \`visibility\` for what matters only sometimes, such as an open window.
- Use a \`custom:\` card only if \`home_config\`, kind \`card_type\`, lists it.
- Put what is used most first, since a phone shows one column. Ask for \`confirmation\` on a tap that unlocks or opens.`,
  },
  {
    name: 'tidy-home-or-edit-yaml',
    description:
      'Tidy names, areas, labels and dead entities in Home Assistant, or change its YAML configuration files.',
    body: `# Tidy up, or edit a file

Get the fields of every kind that you need from \`home_kinds\` at once. Make one proposal: the person can leave items out.

| Job | Look with | Kind |
| --- | --- | --- |
| Names, ids, areas, aliases, hiding, voice exposure | \`home_search\`, \`home_states\` | \`entity\`, \`device\` |
| Rename, merge or delete a place or a label | \`home_search\` with that kind | \`area\`, \`floor\`, \`label\`, \`category\` |
| Remove what is dead | \`home_search\` with \`only: "orphaned"\`, then \`home_references\` | \`entity\`, \`device\` |
| Reload, enable or disable an integration | \`home_health\` | \`integration\` |
| Energy sources | \`home_energy\` with \`settings\` | \`energy\` |
| YAML sensors, groups, the recorder, packages, themes | \`home_config\`, kind \`file\` | \`file\` |

- Unavailable is not dead: the device may only be unplugged. An automation that seldom runs may be an alarm.
- A list of aliases or labels replaces the old one, so include those that stay.
- A new entity id is carried into what uses it. Do not edit those yourself.
- Edit a file with \`replace\`, and keep lines with \`[redacted]\` or \`[hidden]\` as they are.
- If a file change is refused, pass on the reason, and any text that the refusal gives for the person to paste.
- Setting up an integration and signing in are for the person. \`home_health\` gives a button for that.
- Say what the result lists as \`irreversible\`, and whether it needs a \`restart\`.`,
  },
  {
    name: 'home-energy-report',
    description: 'Report on energy use, solar yield and cost from Home Assistant, and suggest savings.',
    body: `# Report on energy

1. Settle the period on the home's clock. Without one, take the last full week.
2. Call \`home_energy\` for it, and for the period before. Compare like with like: never part of a month with a whole one.
3. For one device or meter, use \`home_statistics\`. For your own sums, save CSV and calculate with Python.

## Keep the figures honest

- W and kW are power; Wh and kWh are energy. Use a meter's change, and never add up its readings.
- Use is import + solar + battery out - export - battery in. Import alone understates a home with solar.
- A device that is measured within another must not be counted twice. Name the part that no device accounts for.
- A gap is not zero, and one huge hour is usually a meter that was reset. Point out both.
- Give costs only from the home's own prices, or one that the person names.
- Say which stretch the figures really cover. If no energy dashboard is set up, say so and look for energy sensors.

Lead with the total and how it changed. Then give the largest users, the chart that the tool offers, and at most three
savings, each with its estimate and what that assumes.`,
  },
];

const REQUIREMENTS_FOLDER = '/etc/codex';
const pathOf = (name: string, folder = REQUIREMENTS_FOLDER) => join(folder, 'skills', name, 'SKILL.md');

export const BUILT_IN_SKILLS = SKILLS.map(({ name }) => ({ name, path: pathOf(name) }));

/** Codex finds skills beside its requirements, where commands can read them and nothing can change them. */
export function builtInSkillFiles(requirementsFolder = REQUIREMENTS_FOLDER): GeneratedFile[] {
  return SKILLS.map(({ name, description, body }) => ({
    path: pathOf(name, requirementsFolder),
    content: `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`,
  }));
}
