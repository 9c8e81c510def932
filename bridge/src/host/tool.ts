import * as z from 'zod';
import { MAX_COMMAND_LENGTH, MAX_SECONDS, type Outcome } from '../../../codex_host_access_app/service/wire.ts';
import { Refusal } from '../contract/refusal.ts';
import { type ConsentRequest, defineTool, type ToolResult, textResult } from '../gate/tool.ts';
import { maskText } from '../secrets/known.ts';
import { previewOfCommand } from '../secrets/preview.ts';
import { redact } from '../secrets/redact.ts';
import type { HostAccess } from './access.ts';
import type { HostCommands } from './commands.ts';
import type { HostSelections } from './selections.ts';

const UNKNOWN_END = 'Contact with the host was lost. The command may have run, or may still run. Do not repeat it.';
const ENDINGS = {
  time_limit: 'It reached its time limit and was ended.',
  stopped: 'It was stopped. What it had done is not undone.',
};

const Input = z.strictObject({
  command: z
    .string()
    .max(MAX_COMMAND_LENGTH)
    .refine((text) => text.trim() && text.isWellFormed() && !text.includes('\0'), 'Not a command')
    .describe(`Up to ${MAX_COMMAND_LENGTH} characters`),
  seconds: z.int().min(1).max(MAX_SECONDS).default(60).describe(`The time limit. Default: 60, at most ${MAX_SECONDS}`),
});

interface Parts {
  access: HostAccess;
  selections: HostSelections;
  commands: HostCommands;
}

function resultOf({ ending, exit_code, output, omitted_bytes, confirmed }: Outcome, key: string): ToolResult {
  // Half of a secret would not be recognised.
  const whole = omitted_bytes ? output.slice(0, Math.max(0, output.search(/\s\S*$/))) : output;
  const lines = [
    ending === 'exited' ? `Exit code: ${exit_code ?? 'none, a signal ended it'}` : ENDINGS[ending],
    confirmed ? '' : 'Something that it started may still be running.',
    omitted_bytes ? `The output is cut short, by ${omitted_bytes} bytes or more.` : '',
    redact(maskText(whole, [key])),
  ];
  return { ...textResult(lines.filter(Boolean).join('\n')), isError: exit_code !== 0 || ending !== 'exited' };
}

export const hostTool = ({ access, selections, commands }: Parts) =>
  defineTool({
    name: 'host_command',
    group: 'host',
    description:
      'Runs a /bin/sh command as root on the machine that hosts Home Assistant, starting in /. It has no input, and ' +
      'what it leaves in the background is ended with it. Nothing can be undone, so look before you change anything.',
    gives: 'plain text: the exit code, then the output',
    outside: true,
    input: Input,
    async prepare({ command, seconds }, turn) {
      const { judgeOnHost } = await import('./rules.ts');
      const { asks } = selections.require(turn);
      const { verdict, reasons, onlyLooks } = judgeOnHost(command);
      if (verdict === 'block')
        throw new Refusal(403, 'command_blocked', `The command was blocked. ${reasons.join(' ')}`);

      const consent: ConsentRequest = {
        kind: 'host',
        title: `Run a command as root on ${access.grant?.machine}`,
        reasons: [...reasons, `It runs outside the sandbox, for up to ${seconds} seconds, and cannot be undone.`],
        detail: { format: 'command', text: command },
        waived: verdict === 'ask' || asks === 'always' ? undefined : 'unless_ask_mode',
      };
      return {
        subject: previewOfCommand(command),
        alters: !onlyLooks,
        consent,
        async run() {
          const { outcome, key } = await commands.run(command, seconds, turn);
          if (!outcome) throw new Refusal(502, 'host_unconfirmed', UNKNOWN_END);
          return resultOf(outcome, key);
        },
      };
    },
  });
