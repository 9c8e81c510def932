import { hash } from 'node:crypto';
import type { InstructionsCheck, StandingText } from '../../gate/guardian/content-check.ts';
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

export interface Gathered {
  /** The texts that `check` will have checked, so that the guardian can rate them beside the message. */
  unchecked: StandingText[];
  check(): Promise<Briefing>;
}

export type Brief = (turn: ActiveTurn) => Promise<Gathered>;

export function briefStep({ instructionSources, checkInstructions, skills, transcript }: Parts): Brief {
  return async ({ row, chat, prompt, context }) => {
    const [agents, listing, ...added] = await Promise.all([
      readInstructions(context.workspace),
      skills.listing(context.workspace),
      ...instructionSources().map(async ({ read, ...source }) => ({ ...source, text: await read(context) })),
    ]);
    for (const problem of agents.ignored) transcript.warnOnce(row, problem);
    const own = { name: 'AGENTS.md', text: agents.text && `The workspace's AGENTS.md says:\n\n${agents.text}` };
    const pieces = [listing.own, ...added, own];
    const joined = ([skills = '', ...texts]: string[]) =>
      [listing.toldWith(skills), ...texts].filter(Boolean).join('\n\n');
    const whole = joined(pieces.map(({ text }) => text));
    const isChanged = hash('sha256', whole) !== chat.thread_instructions;
    const checked = () => Promise.all(pieces.map((piece) => piece.text && checkInstructions(piece, context)));
    return {
      unchecked: isChanged ? pieces.filter(({ text }) => text) : [],
      async check() {
        const instructions = isChanged ? joined(await checked()) : whole;
        const { message, mentions } = await skills.resolve(prompt.text, context);
        return { instructions, instructionsHash: hash('sha256', instructions), message, skillsOff: mentions };
      },
    };
  };
}
