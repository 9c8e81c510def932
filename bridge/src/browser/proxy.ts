// The browser's only way out: an HTTP/2 CONNECT proxy on a private pipe. Each connection is checked and pinned.
import { performServerHandshake, type ServerHttp2Stream } from 'node:http2';
import type { Duplex } from 'node:stream';
import { Refusal } from '../contract/refusal.ts';
import { dialPinned } from '../net/dial.ts';
import { QUOTAS, refuse } from './refusals.ts';
import type { Sites } from './sites.ts';

const MAX_OPEN = 128;

/** What a turn has used, across every start of its browser. */
export interface Traffic {
  bytes: number;
  connections: number;
}

interface Parts {
  sites: Sites;
  traffic: Traffic;
  onRefused(host: string, refusal: Refusal): void;
  onExhausted(refusal: Refusal): void;
}

/** Serves until the pipe closes, which ends every connection. */
export function serveProxy(pipe: Duplex, { sites, traffic, onRefused, onExhausted }: Parts): void {
  function count(chunk: Buffer): void {
    traffic.bytes += chunk.length;
    if (traffic.bytes > QUOTAS.megabytes * 1e6) onExhausted(refuse('browser_bytes'));
  }

  async function tunnel(stream: ServerHttp2Stream, authority: string): Promise<void> {
    // TLS is Chromium's own, so every connection is dialled as a plain one.
    const url = sites.parse(`http://${authority}`);
    const addresses = await sites.addressesOf(url);
    if (stream.destroyed) return;
    const socket = await dialPinned(url, addresses);
    socket.on('error', () => stream.destroy());
    if (stream.destroyed || stream.closed) return void socket.destroy();
    stream.on('close', () => socket.destroy());
    stream.respond({ ':status': 200 });
    stream.on('data', count).pipe(socket).on('data', count).pipe(stream);
  }

  const session = performServerHandshake(pipe, { settings: { maxConcurrentStreams: MAX_OPEN } });
  session.on('error', () => onExhausted(refuse('browser_crashed')));
  pipe.on('close', () => session.destroy());
  session.on('stream', (stream, { ':authority': authority = '' }) => {
    stream.on('error', () => {});
    if (++traffic.connections > QUOTAS.connections) return onExhausted(refuse('browser_connections'));
    tunnel(stream, authority).catch((error) => {
      onRefused(authority.replace(/:\d+$/, ''), error instanceof Refusal ? error : refuse('browser_unreachable'));
      if (!stream.destroyed && !stream.closed) stream.respond({ ':status': 403 }, { endStream: true });
    });
  });
}
