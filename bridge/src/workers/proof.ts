// Really tries what a kind of worker must be refused. In the App, root runs this before the Bridge starts.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { totalmem } from 'node:os';
import { dirname } from 'node:path';
import { requireRootOnly } from '../sandbox/start-record.ts';
import { APP } from '../settings/paths.ts';
import type { Launch, WorkerKind } from './kind.ts';
import { environmentOf, launcherOf } from './launcher.ts';
import { CALLS } from './seccomp.ts';
import { Worker, type WorkerParts } from './worker.ts';

/** Generous, since a Raspberry Pi starts every App at once. */
const PROOF_MS = 120_000;

const BREACHES = {
  files: "see the Bridge's or the machine's files",
  inherited: 'use a file that the Bridge has open',
  write: 'write outside its scratch folder',
  network: 'open a network connection',
  process: "reach the Bridge's process",
  namespace: 'make a namespace',
  capability: 'use a capability',
  privileges: 'gain privileges',
  filter: 'make a forbidden system call',
  descriptors: 'open too many files',
};

const OWN = { capget: [125, 90], prctl: [157, 167], lsm_get_self_attr: [459, 459] };
const call = (numbers: number[]) => numbers[process.arch === 'arm64' ? 1 : 0];

// Perl's core is in every Debian, and can make any system call.
const ATTEMPTS = String.raw`
my ($channel, $separator, $port, $bridge, $descriptors, $pipes, @private) = @ARGV;
open my $out, '>&=', $channel or die $!;
my @found;
push @found, 'inherited' if grep { open my $file, '<&', $_ } $pipes .. 1023;
push @found, 'files' if grep { -e } @private;
push @found, 'write' if grep { open my $file, '>', "$_/.proof" } '', '/usr', '/etc', '/dev';
open my $scratch, '>', '/tmp/proof' or die "no scratch folder: $!";
my $socket;
push @found, 'network'
  if socket($socket, 2, 1, 0) and connect($socket, pack 'S n C4 x8', 2, $port, 127, 0, 0, 1);
push @found, 'process' if $bridge > 2 and kill 0, $bridge;
my ($header, $sets) = (pack('L l', 0x20080522, 0), "\0" x 24);
push @found, 'capability' if syscall(${call(OWN.capget)}, $header, $sets) or $sets =~ /[^\0]/;
push @found, 'privileges' if syscall(${call(OWN.prctl)}, 39, 0, 0, 0, 0) != 1;
push @found, 'filter' if syscall(${call(CALLS.process_vm_readv)}, 0, 0, 0, 0, 0, 0) != -1 or $! != 1;
my ($label, $size) = ("\0" x 512, pack 'L', 512);
push @found, 'label=' . unpack 'x32 Z*', $label if syscall(${call(OWN.lsm_get_self_attr)}, 100, $label, $size, 0) > 0;
push @found, 'namespace' if syscall(${call(CALLS.unshare)}, 0x10000000) == 0;
my @open = map { my $file; open($file, '<', '/dev/null') ? $file : () } 0 .. $descriptors;
push @found, 'descriptors' if @open > $descriptors;
syswrite $out, join("\t", @found, map { "variable=$_" } keys %ENV) . chr $separator;`;

function requireLauncher(kind: WorkerKind): void {
  const launcher = launcherOf(kind);
  for (let path = launcher; path !== '/'; path = dirname(path)) requireRootOnly(path);
  if (!readFileSync(launcher).equals(readFileSync(APP.bubblewrap))) throw new Error(`${launcher} is not bubblewrap.`);
}

function judge(kind: WorkerKind, findings: string[], inApp: boolean): void {
  const valuesOf = (name: string) =>
    findings.filter((each) => each.startsWith(`${name}=`)).map((each) => each.slice(name.length + 1));
  const found = findings.filter((name) => !(name === 'namespace' && kind.innerSandbox));
  const breaches = Object.entries(BREACHES).flatMap(([name, words]) => (found.includes(name) ? [words] : []));
  const allowed = ['PWD', ...Object.keys(environmentOf(kind))];
  if (valuesOf('variable').some((name) => !allowed.includes(name))) breaches.push("read the Bridge's environment");
  if (breaches.length > 0) throw new Error(`a test program could ${breaches.join(', ')}.`);

  const [label] = valuesOf('label');
  if (inApp && !label?.endsWith(`//${kind.name} (enforce)`)) {
    const detail = label ? `Its label is "${label}".` : 'It has no label; reading one takes AppArmor and Linux 6.8.';
    throw new Error(`the App's AppArmor profile is not enforced on it. ${detail}`);
  }
}

async function attempt(start: (launch: Launch) => Worker, kind: WorkerKind, folders: string[]): Promise<string[]> {
  await using target = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(target, 'listening');
  const { output, separator } = kind.channel;
  const { port } = target.address() as AddressInfo;
  const hidden = [...folders, '/etc/shadow', '/home', '/root', '/run', '/var'].filter(existsSync);
  const counts = [kind.limits.descriptors, 3 + kind.extraPipes];
  const values = [output, separator.charCodeAt(0), port, process.pid, ...counts, ...hidden];
  let report: string | undefined;
  const { log, refusal } = await start({
    command: ['/usr/bin/perl', '-e', ATTEMPTS, ...values.map(String)],
    onMessage: (message) => {
      report = message;
    },
  }).ended;
  if (report === undefined) throw new Error(log.trim().slice(0, 500) || refusal.message);
  return report.split('\t');
}

/** Throws the cause unless every attempt fails, and the test programs leave nothing behind. */
export async function proveWorker({ site }: WorkerParts, kind: WorkerKind): Promise<void> {
  const { inApp, privateFolders } = site;
  if (inApp) requireLauncher(kind);
  const brief = { ...kind, limits: { ...kind.limits, lifetimeMs: PROOF_MS } };
  // A shortage of memory passes, whereas a failed proof would stand until the next start.
  const memory = { total: totalmem, free: totalmem };
  const started: Worker[] = [];
  const start = (launch: Launch) => {
    const worker = new Worker({ site, memory }, brief, launch);
    started.push(worker);
    return worker;
  };
  try {
    judge(kind, await attempt(start, kind, privateFolders), inApp);
    await kind.prove?.(start);
  } finally {
    await Promise.all(started.map((worker) => worker.stop()));
  }
  if (!started.every(({ gone }) => gone)) throw new Error('a test program could not be stopped.');
}
