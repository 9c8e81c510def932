import { parse } from 'unbash';
import { type KernelLimits, underLimits } from './limits.ts';

const KEPT_OUTPUT_BYTES = 1024 * 1024;

// Codex shows the gate no output that arrives while a command is running, so `tail` holds it until the end.
// The command gets its own process group, which is ended with it: a background job would keep the pipe open.
const RUNNER = `{ setsid bash -c "$1" 2>&1 & wait $!; r=$?; kill -KILL -- -$! 2>/dev/null; exit $r; } | tail -c ${KEPT_OUTPUT_BYTES}`;
const OPENING = `bash -o pipefail -c '${RUNNER}' bash '`;
const LIMITS = /^exec \S+prlimit( --\w+=\d+)+ -- /;
const QUOTE = String.raw`'\''`;

/** What runs in the sandbox for a command that the gate has cleared. It is Bash whichever shell the model chose. */
export const wrapCommand = (command: string, limits: KernelLimits) =>
  `exec ${underLimits(limits).join(' ')} ${OPENING}${command.replaceAll("'", QUOTE)}'`;

/** Gives the command as the model wrote it, from the shell call that Codex reports. */
export function unwrapCommand(reported: string): string {
  const call = parse(reported).commands[0]?.command;
  const [option, script] = call?.type === 'Command' ? call.args : [];
  const text = script?.type === 'Word' && /^-l?c$/.test(option?.text ?? '') ? script.value : reported;
  const inner = text.replace(LIMITS, '');
  return inner.startsWith(OPENING) ? inner.slice(OPENING.length, -1).replaceAll(QUOTE, "'") : text;
}
