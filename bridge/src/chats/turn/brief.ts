import { hash } from 'node:crypto';
import type { InstructionsCheck } from '../../gate/guardian/content-check.ts';
import { readInstructions } from '../../workspaces/instructions.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { ActiveTurn } from './active-turn.ts';
import type { Resolved, Skills } from './skills.ts';
import type { InstructionSource } from './turn-context.ts';

interface Parts {
  instructionSources(): InstructionSource[];
  checkInstructions: InstructionsCheck;
  skills: Skills;
  transcript: Transcript;
}

/** What the model is to be told. */
export interface Briefing {
  instructions: string;
  /** Kept with the chat, so that instructions are checked and sent only when they change. */
  instructionsHash: string;
  message: Resolved['message'];
  /** The skills that Codex must not load by itself. */
  skillsOff: string[];
}

export type Brief = (turn: ActiveTurn) => Promise<Briefing>;

export function briefStep({ instructionSources, checkInstructions, skills, transcript }: Parts): Brief {
  async function instructionsOf(agentsFile: string, { chat, context }: ActiveTurn): Promise<string> {
    const [listing, ...added] = await Promise.all([
      skills.listing(context),
      ...instructionSources().map(async ({ read, ...source }) => ({ ...source, text: await read(context) })),
    ]);
    const own = { name: 'AGENTS.md', text: agentsFile && `The workspace's AGENTS.md says:\n\n${agentsFile}` };
    const pieces = [...added, own].filter((piece) => piece.text);
    const joined = (texts: string[]) => [listing, ...texts].filter(Boolean).join('\n\n');
    const whole = joined(pieces.map((piece) => piece.text));
    if (hash('sha256', whole) === chat.thread_instructions) return whole;
    return joined(await Promise.all(pieces.map((piece) => checkInstructions(piece, context))));
  }

  return async (turn) => {
    const { text, ignored } = await readInstructions(turn.context.workspace);
    for (const problem of ignored) transcript.warnOnce(turn.row, problem);
    const instructions = await instructionsOf(text, turn);
    const { message, mentions } = await skills.resolve(turn.prompt.text, turn.context);
    return { instructions, instructionsHash: hash('sha256', instructions), message, skillsOff: mentions };
  };
}
