// A small internet and LAN for one test file: namespaces with no route out, their own DNS and a certificate authority.
// Every address is on their loopback device. The servers run in the test's process, on sockets made inside.
import { execFileSync, spawn } from 'node:child_process';
import type { Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { type AddressInfo, createServer, isIP, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { stateFolder } from '../../dev/stack/parts.ts';
import { serveDns } from './network-dns.ts';
import { forward, type InsideRequest } from './network-sockets.ts';

const ETC = {
  'resolv.conf': 'nameserver 127.0.0.1\nsearch .\n',
  'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
  hosts: '127.0.0.1 localhost\n',
};
const NEW_CERTIFICATE = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');

export interface HostOptions {
  /** By default a new one: private for a name in `.lan`, and otherwise public. */
  address?: string;
  /** The name on its certificate, if that should not be its own. */
  certifiedAs?: string;
}

export type Network = Awaited<ReturnType<typeof startNetwork>>;

export async function startNetwork() {
  await using parts = new AsyncDisposableStack();
  const cwd = stateFolder(parts);
  for (const [file, text] of Object.entries(ETC)) writeFileSync(join(cwd, file), text);

  function certify(file: string, ...args: string[]) {
    const outputs = ['-subj', `/CN=${file}`, '-keyout', `${file}.key`, '-out', `${file}.pem`];
    execFileSync('openssl', [...NEW_CERTIFICATE, ...outputs, ...args], { cwd, stdio: 'pipe' });
    return { key: readFileSync(join(cwd, `${file}.key`)), cert: readFileSync(join(cwd, `${file}.pem`)) };
  }
  certify('authority');
  const authority = join(cwd, 'authority.pem');
  const certificateFor = (name: string) =>
    certify(
      'host',
      ...['-CA', authority, '-CAkey', 'authority.key', '-addext', 'basicConstraints=CA:FALSE'],
      ...['-addext', `subjectAltName=${isIP(name) ? 'IP' : 'DNS'}:${name}`],
    );

  const holder = [process.execPath, join(import.meta.dirname, 'network-inside.ts')];
  const inside = spawn('unshare', ['--map-root-user', '--net', '--mount', ...holder], {
    cwd,
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  parts.defer(() => void inside.kill());
  const ended = once(inside, 'exit').then(() => Promise.reject(new Error('The test network has ended')));
  const nextHandle = async () => (await Promise.race([once(inside, 'message'), ended]))[1];
  let lastAnswer = nextHandle();
  function ask<T>(request: InsideRequest, handle?: Server): Promise<T> {
    lastAnswer = lastAnswer.then(() => {
      inside.send(request, handle);
      return nextHandle();
    });
    return lastAnswer;
  }

  async function listen(address: string, port: number) {
    const server = await ask<Server>({ type: 'listen', address, port });
    const sockets = new Set<Socket>();
    server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
    const hangUp = () => {
      for (const socket of sockets) socket.destroy();
    };
    const stop = () => {
      server.close();
      hangUp();
    };
    running.defer(stop);
    return { server, hangUp, stop };
  }

  /** What DNS answers. A test may change it at any time. */
  const names = new Map<string, string[]>();
  const dns = await ask<UdpSocket>({ type: 'dns' });
  parts.defer(() => void dns.close());
  serveDns(dns, names);

  const running = parts.move();
  const borrowed = new Set<number>();
  let hosts = 0;
  return {
    names,
    /** Makes a process trust the network's certificate authority. */
    env: { NODE_EXTRA_CA_CERTS: authority, SSL_CERT_FILE: authority, GIT_SSL_CAINFO: authority },
    /** Put before a command to run it inside. It keeps its process id. */
    enter: ['nsenter', `--target=${inside.pid}`, '--user', '--net', '--mount', '--preserve-credentials', '--wd=.'],
    stop: () => running.disposeAsync(),

    /** Serves the origin of `url`, with a certificate if it is HTTPS, and puts its name in DNS. */
    async serve(url: string, handler: http.RequestListener, options: HostOptions = {}) {
      const { hostname, port, protocol } = new URL(url);
      const name = hostname.replace(/^\[|\]$/g, '');
      const fresh = `${name.endsWith('.lan') ? '192.168.77' : '93.184.216'}.${++hosts}`;
      const address = options.address ?? (isIP(name) ? name : fresh);
      const secure = protocol === 'https:';
      const web = secure ? https.createServer(certificateFor(options.certifiedAs ?? name)) : http.createServer();
      web.on('request', handler);
      const { server, ...controls } = await listen(address, Number(port) || (secure ? 443 : 80));
      let connections = 0;
      server.on('connection', () => connections++);
      server.on('connection', (socket) => web.emit('connection', socket.setNoDelay()));
      names.set(name, [address]);
      return { address, web, connections: () => connections, ...controls };
    },

    /** Lets those inside reach a loopback port of the test's own, under the same number. */
    async borrow(port: number): Promise<void> {
      if (borrowed.has(port)) return;
      borrowed.add(port);
      forward((await listen('127.0.0.1', port)).server, port);
    },

    /** Gives a free port on which the test reaches whoever listens on it inside. */
    async expose(): Promise<number> {
      const server = createServer().listen(0, '127.0.0.1');
      await once(server, 'listening');
      const { port } = server.address() as AddressInfo;
      await ask({ type: 'expose', port }, server);
      server.close();
      return port;
    },
  };
}
