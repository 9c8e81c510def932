import type { TurnEnd } from '../../codex/thread.ts';
import type { TurnContext } from '../../gate/turn-context.ts';
import type { ActiveTurn } from './active-turn.ts';
import type { Admit } from './admit.ts';
import type { Begin } from './begin.ts';
import type { Converse } from './converse.ts';
import type { OpenThread } from './open-thread.ts';
import type { StartRecording } from './record.ts';
import type { Remind } from './remind.ts';
import type { Steering } from './steering.ts';
import type { TurnRow } from './turns.ts';

export interface Steps {
  begin: Begin;
  admit: Admit;
  openThread: OpenThread;
  startRecording: StartRecording;
  remind: Remind;
  converse: Converse;
  /** Has the guardian rate what the turn has read and not acted on. */
  rateRest(turn: TurnContext): Promise<void>;
  saveCost(turn: ActiveTurn): void;
}

/** Takes one turn from its prompt to its end. */
export class TurnRunner {
  readonly #steps: Steps;
  readonly #steering: Steering;

  constructor(steps: Steps, steering: Steering) {
    this.#steps = steps;
    this.#steering = steering;
  }

  /** The caller aborts `control` to stop the turn, and again once it has ended, which shuts the gate. */
  async run(row: TurnRow, control: AbortController): Promise<TurnEnd> {
    const { begin, rateRest, saveCost } = this.#steps;
    const allowSteering = this.#steering.expect(row.id, control.signal);
    const turn = await begin(row, control);
    try {
      const end = await this.#converse(turn, allowSteering);
      if (end.status === 'completed') await rateRest(turn.context);
      return end;
    } finally {
      saveCost(turn);
    }
  }

  async #converse(turn: ActiveTurn, allowSteering: ReturnType<Steering['expect']>): Promise<TurnEnd> {
    const { admit, openThread, startRecording, remind, converse } = this.#steps;
    const briefing = await admit(turn);
    const { thread, release } = await openThread(turn, briefing);
    const recording = startRecording(turn, briefing, thread.id);
    try {
      await remind(turn, briefing, thread);
      const onStarted = () => allowSteering({ thread, context: turn.context });
      return await converse(turn, briefing, { thread, recording, onStarted });
    } finally {
      await recording.finish();
      release();
      recording.saveUsage();
    }
  }
}
