import * as z from 'zod';
import type { CommandLimits } from '../codex/runaway/limits.ts';
import { Refusal } from '../contract/refusal.ts';
import { wrapCommand } from '../sandbox/wrapped-command.ts';
import { previewOfCommand } from '../secrets/preview.ts';
import { IN_SANDBOX, judge } from './commands/findings.ts';
import { readCommand } from './commands/reader.ts';
import type { Assessment } from './gate.ts';
import type { TurnContext } from './turn-context.ts';

const PATCH_COMMAND = /^\s*(cd \S+ && )?apply_patch\s/;
const WithCommand = z.object({ command: z.string() });

/** Says what a call to one of Codex's own tools would do, and whether a person must agree. */
export function assessBuiltIn(name: string, input: unknown, turn: TurnContext): Assessment {
  if (name === 'exec_command') return assessCommand(WithCommand.parse(input).command, turn);
  if (name === 'apply_patch') return assessPatch(WithCommand.parse(input).command, turn);
  return { alters: false };
}

/** What Codex is to run in place of a call that was cleared, if that differs. */
export const rewriteOf = (name: string, input: unknown, limits: CommandLimits) =>
  name === 'exec_command'
    ? { command: wrapCommand(WithCommand.parse(input).command, limits.kernelLimits()) }
    : undefined;

function assessCommand(text: string, { mode, workspace }: TurnContext): Assessment {
  // Codex would apply such a command itself, but not once it is wrapped. The tool also brings the rules for files.
  if (PATCH_COMMAND.test(text)) throw new Refusal(400, 'use_patch_tool', 'Call the apply_patch tool, not a command.');
  const { findings, onlyLooks } = readCommand(text, workspace);
  const { verdict, reasons } = judge(findings, IN_SANDBOX);
  if (verdict === 'block') throw new Refusal(403, 'command_blocked', `The command was blocked. ${reasons.join(' ')}`);

  // In `read` mode the sandbox is read-only, so no command alters anything.
  const call = { alters: false, writes: mode !== 'read' && !onlyLooks, subject: previewOfCommand(text) };
  if (verdict === 'allow' && (mode !== 'ask' || onlyLooks)) return call;
  const needs = verdict === 'allow' ? [{ keys: ['command:workspace'], offer: 'command:workspace' }] : [];
  const detail = { format: 'command', text } as const;
  return { ...call, consent: { kind: 'command', title: 'Run a command', reasons, detail, needs } };
}

function assessPatch(text: string, { mode }: TurnContext): Assessment {
  if (mode !== 'ask') return { alters: true, writes: true, consent: 'exempt' };
  const needs = [{ keys: ['patch:workspace'], offer: 'patch:workspace' }];
  return {
    alters: true,
    writes: true,
    consent: {
      kind: 'patch',
      title: 'Change files in the workspace',
      reasons: [],
      detail: { format: 'diff', text },
      needs,
    },
  };
}
