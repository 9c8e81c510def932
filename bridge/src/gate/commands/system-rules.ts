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
  'mkfs mke2fs mkswap mkdosfs wipefs blkdiscard fdisk sfdisk gdisk sgdisk parted cryptsetup lvremove vgremove pvremove pvcreate cfdisk mkntfs tune2fs resize2fs debugfs'(
    call,
  ) {
    if (!has(call.args, /^(-l|--list|print)$/)) call.report('format');
  },
  'hdparm nvme mdadm zpool zfs btrfs badblocks'({ args, report }) {
    if (has(args, /^(format|sanitize|destroy|delete|-[a-z]*w[a-z]*|--(security-erase.*|zero-superblock|create))$/))
      report('format');
  },
  'sudo sudoedit doas pkexec su runuser nsenter chroot unshare setcap setpriv capsh visudo'({ args, report, run }) {
    report('privilege');
    // Where more rights only ask, what they are used for must still be judged.
    const script = args.find((_arg, index) => args[index - 1] === '-c');
    const first = operands(args, /^-[ugt]$/)[0];
    if (first) run(args.slice(args.indexOf(first)));
    if (script) run(['sh', '-c', script]);
  },
  'reboot shutdown halt poweroff init telinit kexec insmod rmmod modprobe umount swapoff swapon':
    always('system_change'),
  'useradd userdel usermod adduser deluser groupadd passwd chpasswd chsh groupdel groupmod gpasswd chage setenforce aa-disable aa-teardown killall5 update-rc.d grub-install':
    always('system_change'),
  'systemctl service rc-service': changesUnless(/^(status|show|cat|list-.*|is-.*|--version|--failed)$/),
  'mount crontab iptables ip6tables nft ufw': changesUnless(/^(-[lLS]|list|status)$/),
  'apt apt-get apk dnf yum dpkg snap opkg zypper rpm': changesWith(
    /^(install|add|remove|purge|autoremove|--purge|--remove|del|(dist-|full-)?upgrade|-[irP])$/,
  ),
  'ip ifconfig route': changesWith(/^(add|del|delete|set|flush|down)$/),
  'hostnamectl timedatectl nmcli rfkill journalctl': changesWith(/^(set-.*|off|down|delete|modify|block|--vacuum-.*)$/),
  'date hwclock': changesWith(/^(-s|--set(=.*)?)$/),
  'pkill killall': changesWith(/^(init|systemd|dockerd|containerd|sshd|hass|homeassistant|supervisor|root)$/),
  sysctl: changesWith(/=|^-p$/),
  'ha docker podman': changesWith(
    /^(reboot|shutdown|stop|restart|kill|rm|rmi|prune|remove|uninstall|restore|wipe|--privileged|--pid=host|\/:\/.*)$/,
  ),
  kill({ args, report }) {
    if (/^-?1$/.test(args.at(-1) ?? '')) report('system_change');
  },
  'nmap masscan zmap rustscan arp-scan netdiscover nikto sqlmap hydra tcpdump tshark ettercap arpspoof fping':
    always('scanner'),
});
