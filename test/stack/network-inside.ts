// Holds the namespaces of network.ts open, and makes sockets in them for the test's own process to serve.
import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, isIPv6, type Server } from 'node:net';
import { join } from 'node:path';
import { forward, type InsideRequest } from './network-sockets.ts';

const ip = (...args: string[]) => execFileSync('ip', args, { env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` } });

async function answer(request: InsideRequest, given: Server) {
  if (request.type === 'expose') return void forward(given, request.port);
  if (request.type === 'dns') {
    const socket = createSocket('udp4').bind(53, '127.0.0.1');
    await once(socket, 'listening');
    return socket;
  }
  const { address, port } = request;
  if (!address.startsWith('127.'))
    ip('address', 'replace', address, 'dev', 'lo', ...(isIPv6(address) ? ['nodad'] : []));
  const server = createServer().listen(port, address);
  await once(server, 'listening');
  return server;
}

ip('link', 'set', 'lo', 'up');
for (const file of ['resolv.conf', 'nsswitch.conf', 'hosts']) {
  execFileSync('mount', ['--bind', join(process.cwd(), file), `/etc/${file}`]);
}
process.on('message', async (request: InsideRequest, given) => {
  const made = await answer(request, given as Server);
  process.send?.('done', made, () => made?.close());
});
process.on('disconnect', () => process.exit());
process.send?.('ready');
