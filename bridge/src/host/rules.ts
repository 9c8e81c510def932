import { afterOptions, byProgram, type Call, optionValues, type Rule } from '../gate/commands/call.ts';
import { type Finding, judge, type VerdictTable } from '../gate/commands/findings.ts';
import { readCommand } from '../gate/commands/reader.ts';
import { isFamiliar } from './familiar.ts';

const ON_HOST: VerdictTable = {
  wipe: 'block',
  format: 'block',
  fork_bomb: 'block',
  privilege: 'ask',
  delete_outside: 'ask',
  system_change: 'ask',
  remote_shell: 'ask',
  hidden_code: 'ask',
  scanner: 'ask',
  outbound: 'ask',
  unresolved: 'ask',
};

const DOCKER_VALUED =
  /^(-[vewupmh]|--(volume|env|workdir|user|name|network|net|pid|ipc|device|mount|cap-add|entrypoint|security-opt))$/;

function inContainer({ args, run }: Call) {
  const [verb, ...rest] = args.slice(args[0] === 'container' ? 1 : 0);
  if (verb !== 'run' && verb !== 'exec') return;
  run([...optionValues(rest, /^--entrypoint$/), ...afterOptions(rest, DOCKER_VALUED).slice(1)]);
}

/** The host's own ways of running a command. What is blocked stays blocked inside them. */
const LAUNCHERS = byProgram<Rule>({
  'docker podman': inContainer,
  'systemd-run': ({ args, run }) => run(afterOptions(args, /^(-[upEM]|--(unit|property|setenv|description|[ug]id))$/)),
  chroot: ({ args, run }) => run(afterOptions(args).slice(1)),
});

/** Root's ways of changing a system cannot be listed, so whatever is not known to be harmless asks. */
export function judgeOnHost(command: string) {
  const unfamiliar: Finding[] = [];
  const rule: Rule = (call) => {
    LAUNCHERS.get(call.program)?.(call);
    if (!isFamiliar(call)) unfamiliar.push({ kind: 'unresolved', cause: call.program });
  };
  const { findings, onlyLooks } = readCommand(command, { ownFolders: [], cwd: '/', home: '/root', rule });
  return { ...judge(findings.length > 0 ? findings : unfamiliar, ON_HOST), onlyLooks };
}
