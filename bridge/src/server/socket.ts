import type { FastifyRequest } from 'fastify';
import type { WebSocket } from 'ws';
import { Refusal } from '../contract/refusal.ts';

const MAX_UNSENT_BYTES = 16 * 1024 * 1024;
const HEARTBEAT_MS = 30_000;

/** Route options for a WebSocket. Left alone, the plugin answers a plain request with an empty 404. */
export const socketOnly = {
  websocket: true as const,
  async preHandler(request: FastifyRequest): Promise<void> {
    if (!request.ws) throw new Refusal(426, 'websocket_required', 'Open this route as a WebSocket.');
  },
};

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
