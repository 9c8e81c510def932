// Codex Host Access. It trusts whoever holds its key; the Bridge enforces consent.
import { randomBytes, randomUUID } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { identify } from './host.ts';
import { listen } from './server.ts';

const RETRY_MS = 10_000;

const { values: flags } = parseArgs({
  options: {
    data: { type: 'string', default: '/data' },
    host: { type: 'string', default: '0.0.0.0' },
    port: { type: 'string', default: '8768' },
    supervisor: { type: 'string', default: 'http://supervisor' },
  },
});

function loadKey(path: string): Buffer {
  if (!existsSync(path)) {
    writeFileSync(`${path}.new`, randomBytes(32), { mode: 0o600, flush: true });
    renameSync(`${path}.new`, path);
  }
  return readFileSync(path);
}

async function askSupervisor(path: string, body?: object) {
  const response = await fetch(flags.supervisor + path, {
    headers: { authorization: `Bearer ${process.env.SUPERVISOR_TOKEN}`, 'content-type': 'application/json' },
    signal: AbortSignal.timeout(RETRY_MS),
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return (await response.json()) as { data: { ip_address?: string } };
}

/** Only Home Assistant can read an announcement. It is passed on only if it differs from the last, hence the nonce. */
async function announce(offer: { port: number; key: string }): Promise<void> {
  try {
    const { ip_address } = (await askSupervisor('/addons/self/info')).data;
    const config = { ip_address, ...offer, nonce: randomUUID() };
    await askSupervisor('/discovery', { service: 'codex_bridge', config });
    console.log('Announced to Home Assistant. Continue in the Codex panel, under Security, Host.');
  } catch (error) {
    console.log(`The Supervisor did not take the announcement; trying again. ${(error as Error).message}`);
    void sleep(RETRY_MS, offer, { ref: false }).then(announce);
  }
}

const closing = new AbortController();
setMaxListeners(0, closing.signal);
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => closing.abort());

const identity = await identify();
if ('machine' in identity) console.log(`Ready to run commands as root on ${identity.machine.name}.`);
if ('refused' in identity && identity.refused === 'protected') {
  console.log('Protection mode is on, so nothing can run. Turn it off on the Info tab, and restart this App.');
}

const key = loadKey(join(flags.data, 'key'));
const server = listen(key, flags.host, Number(flags.port), closing.signal);
await once(server, 'listening');
await announce({ port: (server.address() as AddressInfo).port, key: key.toString('hex') });
