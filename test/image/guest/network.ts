// What an App finds on the Supervisor's network, here on the guest's loopback.
import { createSocket } from 'node:dgram';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const SUPERVISOR_TOKEN = 'planted-supervisor-token';
export const announcements: unknown[] = [];

createServer(async (request, response) => {
  if (request.headers.authorization !== `Bearer ${SUPERVISOR_TOKEN}`) return response.writeHead(401).end();
  if (request.url === '/discovery') announcements.push(await json(request));
  response.end(JSON.stringify({ result: 'ok', data: { hostname: 'local-codex-bridge', ip_address: '127.0.0.1' } }));
})
  .listen(80, '127.0.0.1')
  .unref();

const HEADER_BYTES = 12;
const TYPE_A = 1;
const RECORD_START = Buffer.from('c00c000100010000003c0004', 'hex');

/** A name that is not here has the address 127.0.0.1. */
export const addresses = new Map<string, string>();

function recordFor(labels: Buffer): Buffer {
  const name =
    labels
      .toString('latin1')
      .match(/[\w-]+/g)
      ?.join('.') ?? '';
  return Buffer.from([...RECORD_START, ...(addresses.get(name) ?? '127.0.0.1').split('.').map(Number)]);
}

const names = createSocket('udp4', (query, { port, address }) => {
  const endOfName = query.indexOf(0, HEADER_BYTES) + 1;
  const records = query.readUInt16BE(endOfName) === TYPE_A ? [recordFor(query.subarray(HEADER_BYTES, endOfName))] : [];
  const header = Buffer.from([...query.subarray(0, 2), 0x81, 0x80, 0, 1, 0, records.length, 0, 0, 0, 0]);
  names.send([header, query.subarray(HEADER_BYTES, endOfName + 4), ...records], port, address);
});
names.bind(53, '127.0.0.1').unref();
