import type { WebSocket } from 'ws';

const MAX_UNSENT_BYTES = 16 * 1024 * 1024;
const HEARTBEAT_MS = 30_000;

/** Returns a sender that drops a dead or stalled client, which then resumes from its cursor. */
export function senderFor(socket: WebSocket): (message: string) => void {
  let answered = true;
  const heartbeat = setInterval(() => {
    if (answered) socket.ping();
    else socket.terminate();
    answered = false;
  }, HEARTBEAT_MS).unref();
  socket.on('pong', () => {
    answered = true;
  });
  socket.on('close', () => clearInterval(heartbeat));
  return (message) => (socket.bufferedAmount > MAX_UNSENT_BYTES ? socket.terminate() : socket.send(message));
}
