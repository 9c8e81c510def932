// The programs that may run on the host without a question, if the command rules find nothing in how they are used.
import { byProgram, type Call, has, operands } from '../gate/commands/call.ts';

type Test = (args: string[]) => boolean;

const always: Test = () => true;

const without =
  (changes: RegExp): Test =>
  (args) =>
    !has(args, changes);

/** With no operands, these show their state or their help. */
const onlyTo =
  (looks: RegExp): Test =>
  (args) =>
    operands(args).length === 0 || looks.test(`${operands(args).join(' ')} `);

const FAMILIAR = byProgram<Test>({
  'cd pwd echo printf true false test [ : exit wait sleep read set which type seq date': always,
  'ls cat head tail wc grep zcat zgrep cut tr nl tac column sort diff cmp jq sed od hexdump strings': always,
  'stat du df find file basename dirname realpath readlink md5sum sha256sum': always,
  'uname uptime free id whoami nproc printenv ps pgrep pidof top vmstat iostat lsof': always,
  'lscpu lsblk lsusb lspci lsmod blkid findmnt mountpoint netstat getent nslookup dig ping curl': always,
  // What these run is judged in its turn.
  'env command exec trap timeout time nice ionice nohup setsid xargs busybox': always,
  'sh bash ash': ([option]) => /^-[a-z]*c$/.test(option ?? ''),
  awk: without(/system|getline|print.*[>|]|^-[fiE]/s),
  uniq: (args) => operands(args).length < 2,
  ss: without(/^(-[a-zA-Z]*K|--kill)/),
  dmesg: without(/^(-[a-zA-Z]*[cCDEn]|--(clear|read-clear|console))/),
  journalctl: without(/^--(rotate|flush|sync|vacuum|setup-keys|update-catalog|(smart-)?relinquish)/),
  'hostname mount': (args) => args.length === 0,
  'fdisk sfdisk parted': ([option]) => option === '-l' || option === '--list',
  'docker podman': onlyTo(
    /^((container|image|volume|network|system) )?(ps|ls|list|logs|inspect|images|stats|top|port|diff|df|info|version) /,
  ),
  ha: onlyTo(/^(\S+ )?(info|logs|stats|check|list) /),
  systemctl: onlyTo(/^(status|show|cat|list-\S+|is-\S+) /),
  'rauc hostnamectl timedatectl networkctl resolvectl': onlyTo(/^(status|show|list) /),
  'ip nmcli': onlyTo(/^(a|addr|address|route|link|neigh|general|dev|device|con|connection) ($|(show|list|status) )/),
});

export const isFamiliar = ({ program, args }: Call) => FAMILIAR.get(program)?.(args) ?? false;
