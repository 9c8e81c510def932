// The baseline for memory: the libraries that the Bridge cannot do without, and nothing else.
import { DatabaseSync } from 'node:sqlite';
import websocket from '@fastify/websocket';
import Fastify from 'fastify';

const db = new DatabaseSync(process.argv[2] ?? '');
db.exec('PRAGMA journal_mode = WAL');
const server = Fastify().addHook('onClose', () => db.close());
await server.register(websocket);
console.log(await server.listen({ host: '127.0.0.1', port: 0 }));
