import { connect, type Server } from 'node:net';

export type InsideRequest =
  { type: 'dns' } | { type: 'listen'; address: string; port: number } | { type: 'expose'; port: number };

/** Joins each connection that `server` accepts to a loopback port of this process's own namespace. */
export function forward(server: Server, port: number): Server {
  return server.on('connection', (near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    near.setNoDelay().pipe(far).pipe(near);
    near.on('error', () => far.destroy());
    far.on('error', () => near.destroy());
  });
}
