import { byProgram, has, operands, type Rule } from './call.ts';
import type { FindingKind } from './findings.ts';

const always =
  (kind: FindingKind): Rule =>
  ({ report }) =>
    report(kind);

/** A change to the system, unless there are no arguments or one of them says that it only looks. */
const changesUnless =
  (looks: RegExp): Rule =>
  ({ args, report }) => {
    if (args.length > 0 && !has(args, looks)) report('system_change');
  };

const changesWith =
  (changes: RegExp): Rule =>
  ({ args, report }) => {
    if (has(args, changes)) report('system_change');
  };

export const SYSTEM_RULES = byProgram<Rule>({
  'mkfs mke2fs mkswap mkdosfs wipefs blkdiscard fdisk sfdisk gdisk sgdisk parted cryptsetup lvremove'(call) {
    if (!has(call.args, /^(-l|--list|print)$/)) call.report('format');
  },
  'sudo doas pkexec su runuser nsenter chroot unshare setcap setpriv capsh visudo'({ args, report, run }) {
    report('privilege');
    // Where more rights only ask, what they are used for must still be judged.
    const script = args.find((_arg, index) => args[index - 1] === '-c');
    const first = operands(args, /^-[ugt]$/)[0];
    if (first) run(args.slice(args.indexOf(first)));
    if (script) run(['sh', '-c', script]);
  },
  'reboot shutdown halt poweroff init telinit kexec insmod rmmod modprobe umount swapoff swapon':
    always('system_change'),
  'useradd userdel usermod adduser deluser groupadd passwd chpasswd chsh': always('system_change'),
  'systemctl service rc-service': changesUnless(/^(status|show|cat|list-.*|is-.*|--version|--failed)$/),
  'mount crontab iptables ip6tables nft ufw': changesUnless(/^(-[lLS]|list|status)$/),
  'apt apt-get apk dnf yum dpkg': changesWith(/^(install|add|remove|purge|del|(dist-|full-)?upgrade|-[irP])$/),
  'ip ifconfig route': changesWith(/^(add|del|delete|set|flush|down)$/),
  sysctl: changesWith(/=|^-p$/),
  'ha docker podman': changesWith(/^(reboot|shutdown|stop|restart|kill|rm|rmi|prune|remove|uninstall|--privileged)$/),
  kill({ args, report }) {
    if (/^-?1$/.test(args.at(-1) ?? '')) report('system_change');
  },
  'nmap masscan zmap rustscan arp-scan netdiscover nikto sqlmap hydra tcpdump tshark ettercap arpspoof fping':
    always('scanner'),
});
