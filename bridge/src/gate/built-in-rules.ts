import * as z from 'zod';
import type { Assessment } from './gate.ts';
import type { TurnContext } from './turn-context.ts';

const WithCommand = z.object({ command: z.string() });

/** Says what a call to one of Codex's own tools would do, and whether a person must agree. */
export function assessBuiltIn(name: string, input: unknown, turn: TurnContext): Assessment {
  if (name === 'exec_command') return assessCommand(WithCommand.parse(input).command, turn);
  if (name === 'apply_patch') return assessPatch(WithCommand.parse(input).command, turn);
  return { alters: false };
}

function assessCommand(text: string, { mode }: TurnContext): Assessment {
  // In `read` mode the sandbox is read-only, so no command alters anything.
  if (mode !== 'ask') return { alters: false };
  return {
    alters: false,
    consent: { kind: 'command', title: 'Run a command', reasons: [], detail: { format: 'command', text } },
  };
}

function assessPatch(text: string, { mode }: TurnContext): Assessment {
  if (mode !== 'ask') return { alters: true };
  const needs = [{ keys: ['patch:workspace'], offer: 'patch:workspace' }];
  return {
    alters: true,
    consent: {
      kind: 'patch',
      title: 'Change files in the workspace',
      reasons: [],
      detail: { format: 'diff', text },
      needs,
    },
  };
}
