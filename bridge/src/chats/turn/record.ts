import type { Budget } from '../../account/budget.ts';
import type { Audit } from '../../audit/audit.ts';
import type { TurnObserver } from '../../codex/thread.ts';
import { sourceOf } from '../../gate/turn-context.ts';
import type { Chats } from '../chats.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { ActiveTurn } from './active-turn.ts';
import type { Briefing } from './brief.ts';
import type { ContextMeter } from './context-meter.ts';
import { ToolOutcomes } from './tool-outcomes.ts';
import type { Turns } from './turns.ts';

interface Parts {
  chats: Chats;
  turns: Turns;
  transcript: Transcript;
  audit: Audit;
  contextMeter: ContextMeter;
  budget: Budget;
}

type Watcher = Pick<ToolOutcomes, 'observe'>;

/** Keeps what one turn says, does and spends. */
export interface Recording {
  /** `watcher` sees each item before it is stored. */
  observer(watcher: Watcher): Required<Omit<TurnObserver, 'ask' | 'post'>>;
  /** Waits for the last images, and audits the calls that never ended. */
  finish(): Promise<void>;
  saveUsage(): void;
}

export type StartRecording = (turn: ActiveTurn, briefing: Briefing, threadId: string) => Recording;

export function recordStep({ chats, turns, transcript, audit, contextMeter, budget }: Parts): StartRecording {
  return (turn, { instructionsHash }, threadId) => {
    const { row, chat, context, accountKey, images, cost } = turn;
    const outcomes = new ToolOutcomes(audit, context);
    return {
      observer: (watcher) => ({
        ...itemRecorder(transcript, turn, [outcomes, watcher]),
        contextUsed(use) {
          cost.requests++;
          cost.tokens += use.used_tokens ?? 0;
          contextMeter.note(chat.id, use);
        },
        // Not earlier: a thread that never had a turn cannot be resumed.
        started(codexTurnId) {
          chats.bindThread(chat.id, threadId, accountKey, instructionsHash);
          turns.bindCodexTurn(row.id, threadId, codexTurnId, accountKey);
        },
      }),
      async finish() {
        await images.settled;
        outcomes.turnEnded();
      },
      saveUsage() {
        contextMeter.save(chat.id);
        budget.record(sourceOf(context), cost.tokens - cost.guardian_tokens);
      },
    };
  };
}

function itemRecorder(transcript: Transcript, { row, images, control }: ActiveTurn, watchers: Watcher[]) {
  const running = new Map<string, string>();
  const fail = (error: unknown) => control.abort(error);
  let checklist: string | undefined;
  const recorder: Required<Pick<TurnObserver, 'item' | 'delta' | 'checklist' | 'image'>> = {
    item(source, content, status) {
      for (const watcher of watchers) watcher.observe(source, content, status);
      const id = running.get(source);
      if (!id) running.set(source, transcript.add(row, content, status, source));
      else if (status !== 'running') transcript.finish(id, status, content);
      if (status !== 'running') running.delete(source);
      if (status !== 'running' && content.kind === 'image') images.ended(source);
    },
    delta(source, text) {
      const id = running.get(source);
      if (id) transcript.append(id, text, fail);
    },
    checklist(content) {
      if (checklist) transcript.finish(checklist, 'completed', content);
      else checklist = transcript.add(row, content);
    },
    image: (source, bytes) =>
      images.save(source, bytes, {
        saved: (content) => recorder.item(source, content, 'completed'),
        failed(problem) {
          recorder.item(source, { kind: 'image', text: '' }, 'failed');
          transcript.notice(row, 'warning', problem);
        },
      }),
  };
  return recorder;
}
