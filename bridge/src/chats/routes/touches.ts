import type { FastifyRequest } from 'fastify';
import { Refusal } from '../../contract/refusal.ts';
import type { Server } from '../../server/server.ts';
import type { Chats } from '../chats.ts';
import type { Turns } from '../turn/turns.ts';

interface Needs {
  chats: Chats;
  turns: Turns;
}

/** Where requests name a chat. */
interface Body {
  id?: string;
  chat_id?: string;
  scope?: { id: string | null };
  target?: { chat_id?: string };
}

/** Any request that acts on a chat marks it as touched, so a new route needs no code of its own for that. */
export function noteTouches(server: Server, { chats, turns }: Needs): void {
  function chatOf({ method, routeOptions: { url = '' }, params, body }: FastifyRequest) {
    if (method === 'GET' || !url.startsWith('/v1/') || url.startsWith('/v1/viewers/')) return undefined;
    const { id = '' } = params as { id?: string };
    if (url.startsWith('/v1/chats/:id')) return id;
    if (url.startsWith('/v1/turns/:id') || url.startsWith('/v1/queue/:id')) return turns.row(id).chat_id;
    const named = (body ?? {}) as Body;
    return named.chat_id ?? named.scope?.id ?? named.target?.chat_id ?? named.id;
  }

  // Before the handler, so that the chat cannot be tidied away under it.
  server.addHook('preHandler', async (request) => {
    try {
      const chat = chatOf(request);
      if (typeof chat === 'string') chats.touch(chat);
    } catch (err) {
      // The route answers for an unknown turn, and Stop and Delete must work on a full disk.
      if (!(err instanceof Refusal)) request.log.warn({ err }, 'A chat could not be marked as one to keep');
    }
  });
}
