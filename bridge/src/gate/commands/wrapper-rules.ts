import { afterOptions, byProgram, type Call, has, optionValue, type Rule, UNKNOWN } from './call.ts';

/** Runs what follows its options and `skipped` operands. */
const wrapper =
  (valued?: RegExp, skipped = 0): Rule =>
  ({ args, run }) =>
    run(afterOptions(args, valued).slice(skipped));

function shell({ args, stdin, runScript, contentOf }: Call) {
  const [first, ...rest] = afterOptions(args, /^(-[a-z]*o|-O|--rcfile)$/);
  if (has(args, /^-[a-z]*c[a-z]*$/)) return runScript(first ?? UNKNOWN, rest);
  if (args[0] === '-n') return '';
  if (first === undefined || first === '/dev/stdin' || args.includes('-s')) return runScript(stdin);
  const content = contentOf(first);
  return content === undefined ? undefined : runScript(content, [first, ...rest]);
}

function xargs({ args, stdin, run }: Call) {
  const argv = afterOptions(args, /^-[InPdLsaE]$/);
  const items = (stdin || UNKNOWN).split(/\s+/).filter(Boolean);
  const slot = optionValue(args, /^-I$/) ?? args.find((arg) => /^-I./.test(arg))?.slice(2);
  if (!slot) run([...argv, ...items]);
  else for (const item of items) run(argv.map((word) => word.replaceAll(slot, item)));
}

/** Programs that run other programs. */
export const WRAPPER_RULES = byProgram<Rule>({
  'sh bash dash ash zsh ksh source .': shell,
  'nohup setsid builtin busybox toybox npx bunx unbuffer fakeroot chronic': wrapper(),
  'nice ionice stdbuf time exec strace ltrace': wrapper(/^-[ncoeiaf]$/),
  'timeout taskset chrt': wrapper(/^(-[sk]|--signal|--kill-after)$/, 1),
  'xargs parallel': xargs,
  command: ({ args, run }) => (/^-[vV]$/.test(args[0] ?? '') ? args[1] : run(afterOptions(args))),
  flock({ args, run, runScript }) {
    const [, ...argv] = afterOptions(args, /^-[wE]$/);
    return argv[0] === '-c' ? runScript(argv[1] ?? '') : run(argv);
  },
  env({ args, run, runScript }) {
    const line = args[0] === '-S' && args.slice(1).join(' ');
    const rest = afterOptions(args, /^-[uC]$/);
    const start = rest.findIndex((arg) => !/^\w+=/.test(arg));
    return line ? runScript(line) : run(start < 0 ? [] : rest.slice(start));
  },
  'script tmux screen at batch'({ args, stdin, program, runScript }) {
    const line = /^(at|batch)$/.test(program) ? stdin : (optionValue(args, /^-[a-z]*c$/) ?? args.at(-1));
    runScript(line ?? '');
  },
  watch: ({ args, runScript }) => runScript(afterOptions(args, /^-n$/).join(' ')),
  trap: ({ args, runScript }) => runScript(afterOptions(args)[0] ?? ''),
  alias: ({ args, runScript }) => runScript(args.map((arg) => arg.replace(/^[^=]*=?/, '')).join('\n')),
  'uv poetry pipenv': ({ args: [verb, ...rest], run }) => verb === 'run' && run(afterOptions(rest, /^--with$/)),
});
