import * as z from 'zod';
import { NewSchedule } from '../contract/schedules.ts';
import { defineTool, type ToolProvider, textResult } from '../gate/tool.ts';
import { hasPerson } from '../gate/turn-context.ts';
import { preview } from './calendar.ts';
import type { Schedules } from './schedules.ts';
import type { TargetParts } from './targets.ts';

const Proposal = z.strictObject({
  name: NewSchedule.shape.name.describe('A short title'),
  prompt: NewSchedule.shape.prompt.describe('All that a run needs to know'),
  start: z.string().max(40).describe("The home's local time, as 2030-01-31T07:30"),
  rrule: z.string().max(500).optional().describe('RFC 5545, as FREQ=WEEKLY;BYDAY=MO. Leave out to run once'),
  in_this_chat: z.boolean().optional().describe('Otherwise each run gets a new chat'),
});

/** Codex chooses only the words and the times. A run gets no grant, and no more than the proposing turn may do. */
export function proposingTools(schedules: Schedules, { chats }: TargetParts): ToolProvider {
  const tool = defineTool({
    name: 'schedule_propose',
    group: 'home_change',
    description: 'Propose that a prompt is sent to you later or regularly, with nobody watching. The user approves it.',
    gives: '{created,when,next_at}',
    input: Proposal,
    prepare({ name, prompt, in_this_chat, ...given }, turn) {
      const timing = schedules.settle(given);
      const { project_id, tool_policy } = chats.get(turn.chatId);
      const draft = NewSchedule.parse({
        name,
        prompt,
        timing,
        mode: turn.mode,
        // Naming a tool in a schedule's own policy is consent to its use unattended.
        tool_policy: tool_policy && {
          ...tool_policy,
          allow: tool_policy.allow.filter((each) => !each.startsWith('web')),
        },
        target: in_this_chat ? { kind: 'chat', chat_id: turn.chatId } : { kind: 'new_chat', project_id },
      });
      const { description, times } = preview({ ...timing, count: 1, upcoming: true }, timing.time_zone);
      const reasons = [
        `${description} (${timing.time_zone}). First on ${times[0]?.slice(0, 16).replace('T', ' at ')}.`,
        `It runs in ${in_this_chat ? 'this chat' : 'a new chat each time'} with nobody watching, and counts towards your ChatGPT usage.`,
        'It gets no permissions. You can add some under Schedules.',
      ];
      return {
        alters: true,
        subject: name,
        consent: {
          kind: 'schedule',
          title: 'Add a schedule',
          reasons,
          detail: { format: 'text', text: `${name}\n\n${prompt}` },
        },
        async run() {
          const { next_at } = await schedules.create(draft, turn.actor);
          return textResult({ created: name, when: description, next_at });
        },
      };
    },
  });
  return { tools: (turn) => (!turn || hasPerson(turn) ? [tool] : []) };
}
