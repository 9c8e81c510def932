import type { Models } from '../../account/models.ts';
import type { Watchdog } from '../../codex/runaway/watchdog.ts';
import type { Thread, TurnEnd, TurnObserver } from '../../codex/thread.ts';
import type { Questions } from '../../gate/questions.ts';
import type { Attachments } from '../../workspaces/attachments.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { ActiveTurn } from './active-turn.ts';
import type { Briefing } from './brief.ts';
import { runOnOfferedModel } from './model-choice.ts';
import type { Recording } from './record.ts';
import { attachmentsOf, type Terms } from './turns.ts';
import { watchTurn } from './watched-turn.ts';

interface Parts {
  attachments: Attachments;
  watchdog: Watchdog;
  questions: Questions;
  models: Models;
  transcript: Transcript;
}

interface Conversation {
  thread: Thread;
  recording: Recording;
  /** Called once Codex has started the turn, and that is recorded. */
  onStarted(): void;
}

/** Sends the message with its attachments, and lets Codex work under the watchdog until the turn ends. */
export type Converse = (turn: ActiveTurn, briefing: Briefing, conversation: Conversation) => Promise<TurnEnd>;

export function converseStep({ attachments, watchdog, questions, models, transcript }: Parts): Converse {
  return async ({ row, prompt, chat, context, scratch, control }, { message }, { thread, recording, onStarted }) => {
    const { workspace, mode, report, signal } = context;
    const { outputSchema, resumed }: Terms = JSON.parse(row.terms);
    const profile = mode === 'read' ? 'observe' : 'work';
    await using attached = await attachments.prepare(workspace, message.text, attachmentsOf(prompt), report);
    await using watch = watchTurn(watchdog, {
      thread,
      control,
      scratch: scratch(),
      writes: profile === 'work',
      show: (problem) => transcript.notice(row, 'error', problem),
    });
    if (resumed) await thread.inform(resumed.note);
    const request = {
      ...message,
      ...attached.input,
      plan: chat.mode === 'plan',
      unprompted: !!resumed,
      outputSchema,
      signal,
    };
    const recorder = recording.observer(watch);
    const observer: TurnObserver = {
      ...recorder,
      ask: (parts) => questions.ask(parts, context),
      post: (parts) => questions.post(parts, context),
      started(codexTurnId) {
        recorder.started(codexTurnId);
        onStarted();
      },
    };
    return await runOnOfferedModel({ models, transcript }, row, chat, (choice) =>
      thread.run({ ...request, ...choice, profile }, observer),
    );
  };
}
