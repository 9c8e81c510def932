// The browser as a kind of worker: its limits, its command and its part of the proof.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { type Launch, MIB, type RunningWorker, type WorkerKind } from '../workers/kind.ts';
import { refuse } from '../workers/seccomp.ts';
import { DevTools } from './devtools.ts';
import relay from './inside/relay.js' with { type: 'text' };

const CHROMIUM = '/usr/lib/chromium/chromium-headless-shell';
/** Even a sound start prints errors, about D-Bus for one. */
const FATAL = /.{0,200}(FATAL|sandbox|error while loading).{0,300}/i;
const DATAGRAM_OR_RAW = 0x2;
export const PROXY_PIPE = 5;
export const SCREEN = { width: 1280, height: 800 };

// Never --no-sandbox: where Chromium's own sandbox cannot run, it exits and the proof fails.
const FLAGS = [
  '--remote-debugging-pipe',
  '--user-data-dir=/tmp/profile',
  `--window-size=${SCREEN.width},${SCREEN.height}`,
  // Loopback would otherwise go around the proxy.
  '--proxy-bypass-list=<-loopback>',
  '--block-new-web-contents',
  '--deny-permission-prompts',
  '--site-per-process',
  '--renderer-process-limit=4',
  // On a busy machine, its processes would give up on each other after 15 s.
  '--ipc-connection-timeout=120',
  '--disable-hang-monitor',
  '--disable-quic',
  '--disable-gpu',
  '--disable-3d-apis',
  '--disable-software-rasterizer',
  '--disable-dev-shm-usage',
  '--disable-breakpad',
  '--disk-cache-size=8000000',
  '--autoplay-policy=user-gesture-required',
  '--mute-audio',
  '--hide-scrollbars',
  '--log-level=2',
];

/** A Node from outside /usr is shown to the worker with only the libraries that lie beside it. */
function nodeFiles(): Pick<Launch, 'programFiles'> & { node: string } {
  if (process.execPath.startsWith('/usr/')) return { node: process.execPath };
  const libraries = join(process.execPath, '../../lib');
  const programFiles = { '/node/bin/node': process.execPath, ...(existsSync(libraries) && { '/node/lib': libraries }) };
  return { node: '/node/bin/node', programFiles };
}

export function launchOf({ receive }: DevTools): Launch {
  const { node, ...files } = nodeFiles();
  const command = [node, '--v8-pool-size=1', '--eval', relay, '--', String(PROXY_PIPE), CHROMIUM, ...FLAGS];
  return { command, ...files, onMessage: receive };
}

// Chromium needs /proc, so what it shows of the Bridge is tried too.
const ATTEMPTS = String.raw`
my ($bridge) = @ARGV;
open my $out, '>&=', 4 or die $!;
my @found;
push @found, 'open a UDP socket' if socket(my $socket, 2, 2, 0);
push @found, "read the Bridge's environment" if open my $file, '<', "/proc/$bridge/environ";
push @found, "see the Bridge's files" if -e "/proc/$bridge/root/usr";
push @found, "change the kernel's settings" if open my $setting, '+<', '/proc/sys/kernel/core_pattern';
syswrite $out, (join(', ', @found) || 'nothing') . "\0";`;

async function prove(start: (launch: Launch) => RunningWorker): Promise<void> {
  if (!existsSync(CHROMIUM)) throw new Error("Debian's package chromium-headless-shell is not installed.");
  let found = 'not report';
  const command = ['/usr/bin/perl', '-e', ATTEMPTS, String(process.pid)];
  const onMessage = (message: string) => {
    found = message;
  };
  await start({ command, onMessage }).ended;
  if (found !== 'nothing') throw new Error(`a test program could ${found}.`);

  const devTools = new DevTools();
  const worker = start(launchOf(devTools));
  try {
    await devTools.attach(worker);
    await devTools.evaluate('6 * 7', z.literal(42));
  } catch {
    const { log, refusal } = await worker.stop();
    throw new Error(
      `Chromium did not run inside its own sandbox. ${refusal.message} ${log.match(FATAL)?.[0] ?? ''}`.trim(),
    );
  }
}

export const BROWSER: WorkerKind = {
  name: 'browser',
  title: 'The browser',
  limits: {
    lifetimeMs: 30 * 60_000,
    tasks: 384,
    memoryBytes: 640 * MIB,
    scratchBytes: 160 * MIB,
    descriptors: 1024,
    messageBytes: 12 * MIB,
    messages: 200_000,
    outputBytes: 256 * MIB,
    logBytes: 4 * MIB,
  },
  channel: { input: 3, output: 4, separator: '\0' },
  extraPipes: 3,
  environment: {},
  // Without memfd, Chromium keeps shared memory in the scratch folder, which is bounded.
  denials: [refuse('socket', { argument: 1, anyBitOf: DATAGRAM_OR_RAW }), refuse('memfd_create')],
  innerSandbox: true,
  mounts: (inApp) => [
    ...['--ro-bind-try', '/etc/fonts', '/etc/fonts'],
    // Docker refuses a fresh /proc. Chromium's sandbox writes its user map there, and AppArmor allows no other write.
    ...(inApp ? ['--bind', '/proc', '/proc'] : ['--proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys']),
  ],
  prove,
};
