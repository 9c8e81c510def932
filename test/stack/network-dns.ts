import type { Socket } from 'node:dgram';
import ipaddr from 'ipaddr.js';

const HEADER_BYTES = 12;
const RECORD_TYPES = { ipv4: 1, ipv6: 28 };
const [FOUND, NO_SUCH_NAME] = [0x8580, 0x8583];
const SAME_NAME = 0xc00c;

const words = (...values: number[]) => Buffer.from(values.flatMap((value) => [value >> 8, value & 0xff]));

/** Answers A and AAAA questions from `names`, as it is at that moment. */
export function serveDns(socket: Socket, names: Map<string, string[]>): void {
  socket.on('message', (query, from) => {
    const labels: string[] = [];
    let at = HEADER_BYTES;
    for (let length = query.readUInt8(at++); length > 0; length = query.readUInt8(at++)) {
      labels.push(query.toString('latin1', at, at + length));
      at += length;
    }
    const type = query.readUInt16BE(at);
    const known = names.get(labels.join('.').toLowerCase());
    const records = (known ?? [])
      .map((address) => ipaddr.parse(address))
      .filter((address) => RECORD_TYPES[address.kind()] === type)
      .map((address) => Buffer.from(address.toByteArray()))
      .map((bytes) => Buffer.concat([words(SAME_NAME, type, 1, 0, 0, bytes.length), bytes]));
    const header = words(query.readUInt16BE(0), known ? FOUND : NO_SUCH_NAME, 1, records.length, 0, 0);
    socket.send([header, query.subarray(HEADER_BYTES, at + 4), ...records], from.port, from.address);
  });
}
