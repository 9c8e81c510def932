// Every App can reach this port, so whatever is not sealed with the key gets no answer.
import { createServer, type Socket } from 'node:net';
import { spend } from './freshness.ts';
import { identify, runOnHost } from './host.ts';
import { type Answer, MAX_COMMAND_LENGTH, MAX_SECONDS, type Request, readLine, seal, unseal } from './wire.ts';

const READ_MS = 5000;
const KEEP_ALIVE_MS = 5000;
const MAX_RUNNING = 8;

const running = new Set<AbortController>();

async function answer(request: Request, stop: AbortController): Promise<Answer> {
  const refused = spend(request);
  if (refused) return { refused };
  const identity = await identify();
  if (!request.run || !('machine' in identity)) return identity;

  const { command, seconds, machine } = request.run;
  if (machine !== identity.machine.id) return { refused: 'other_machine' };
  if (!(seconds > 0 && seconds <= MAX_SECONDS && command.length <= MAX_COMMAND_LENGTH)) return { refused: 'invalid' };
  if (running.size >= MAX_RUNNING) return { refused: 'busy' };
  if (stop.signal.aborted) {
    return { outcome: { ending: 'stopped', exit_code: null, output: '', omitted_bytes: 0, confirmed: true } };
  }
  running.add(stop);
  const outcome = await runOnHost(command, seconds, stop.signal).finally(() => running.delete(stop));
  // The text may hold a secret, and other Apps can read this log.
  console.log(`Command ${request.id}: ${outcome.ending}${outcome.confirmed ? '' : ', and some of it may still run'}`);
  return { outcome };
}

async function serve(socket: Socket, key: Buffer, closing: AbortSignal): Promise<void> {
  const stop = new AbortController();
  const abort = () => stop.abort();
  socket.on('end', abort).on('close', abort);
  closing.addEventListener('abort', abort, { signal: stop.signal });

  const patience = setTimeout(() => socket.destroy(), READ_MS);
  const request = unseal<Request>(key, 'request', await readLine(socket).finally(() => clearTimeout(patience)));
  socket.write(seal(key, request.id, await answer(request, stop)));
  socket.destroySoon();
}

/** Once `closing` aborts, it ends every command and answers for it. */
export function listen(key: Buffer, host: string, port: number, closing: AbortSignal) {
  const options = { allowHalfOpen: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS };
  const server = createServer(options, (socket) => serve(socket, key, closing).catch(() => socket.destroy()));
  return server.listen({ host, port, signal: closing });
}
