import { lstatSync, readlinkSync } from 'node:fs';

/** Commands can read all of /etc, so it holds only what programs need to run, resolve names and check certificates. */
const SYSTEM_ENTRIES = [
  'alternatives',
  'ca-certificates',
  'fonts',
  'group',
  'hosts',
  'ld.so.cache',
  'localtime',
  'matplotlibrc',
  'nsswitch.conf',
  'os-release',
  'passwd',
  'pki/ca-trust',
  'pki/tls/certs',
  'resolv.conf',
  'ssl/cert.pem',
  'ssl/certs',
];

/** Wraps a command in a mount namespace whose /etc/codex is `requirementsFolder`. The machine's own is not touched. */
export function withPrivateEtc(requirementsFolder: string, searchPath: string, command: string[]): string[] {
  const entries = SYSTEM_ENTRIES.flatMap((name) => {
    const path = `/etc/${name}`;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    // A link stays a link, so that a resolver which replaces its file is followed.
    return stats.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
  });
  return [
    ...['bwrap', '--die-with-parent', '--dev-bind', '/', '/', '--tmpfs', '/etc', ...entries],
    ...['--ro-bind', requirementsFolder, '/etc/codex', '--remount-ro', '/etc'],
    ...['--setenv', 'PATH', searchPath, '--', ...command],
  ];
}
