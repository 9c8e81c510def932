import { isIP, type LookupFunction, type Socket } from 'node:net';
import { buildConnector } from 'undici';
import { hostOf } from './rules.ts';

const CONNECT_TIMEOUT_MS = 10_000;

/** Connects to one of `addresses`. The URL gives the port, and the name that a certificate must have. */
export type Dialler = (url: URL, addresses: string[]) => Promise<Socket>;

export const dialPinned: Dialler = (url, addresses) => {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, answer) => process.nextTick(answer, null, answers);
  const connect = buildConnector({
    lookup,
    autoSelectFamily: true,
    timeout: CONNECT_TIMEOUT_MS,
    // Stated, so that no environment variable can switch it off.
    rejectUnauthorized: true,
    allowH2: false,
  });
  const { host, protocol, port } = url;
  return new Promise((resolve, reject) => {
    connect({ hostname: hostOf(url), host, protocol, port }, (error, socket) =>
      error ? reject(error) : resolve(socket),
    );
  });
};
