import { byProgram, has, operands, type Rule } from '../../gate/commands/call.ts';
import { judge, type VerdictTable } from '../../gate/commands/findings.ts';
import { readCommand, type Surroundings } from '../../gate/commands/reader.ts';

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

const DOCKER_LOOKS =
  /^((container|image|volume|network|system) )?(ps|ls|list|logs|inspect|images|stats|top|port|diff|df|info|version)( |$)/;
const HA_LOOKS = /^(\S+ )?(info|logs|stats|check|list)( |$)/;

const changesUnless =
  (looks: RegExp): Rule =>
  ({ args, report }) => {
    if (args.length > 0 && !looks.test(operands(args).join(' '))) report('system_change');
  };

/** Nothing there is Codex's own, and these programs reach what a sandbox does not have. */
const HOST: Surroundings = {
  ownFolders: [],
  cwd: '/',
  home: '/root',
  rules: byProgram<Rule>({
    'docker podman': changesUnless(DOCKER_LOOKS),
    ha: changesUnless(HA_LOOKS),
    rauc: changesUnless(/^status$/),
    'ctr runc systemd-run busctl gdbus dbus-send kill pkill killall datactl fstrim fsck e2fsck losetup': ({ report }) =>
      report('system_change'),
    'journalctl dmesg'({ args, report }) {
      if (has(args, /^(-[cC]|--(rotate|flush|clear|read-clear))$/)) report('system_change');
    },
  }),
};

export function judgeOnHost(command: string) {
  const { findings, onlyLooks } = readCommand(command, HOST);
  return { ...judge(findings, ON_HOST), onlyLooks };
}
