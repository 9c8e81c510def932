import type { Assist } from './assist.ts';
import type { Server, Services } from '../server/services.ts';
import { senderFor, socketOnly } from '../server/socket.ts';

export function assistRoutes(server: Server, services: Services): void {
  let assist: Assist | undefined;

  // Most homes never add Assist, so its code is loaded by the first request.
  server.get(
    '/link/assist',
    {
      ...socketOnly,
      async onRequest() {
        const module = await import('./assist.ts');
        assist ??= new module.Assist({ ...services, log: server.log });
      },
    },
    (socket) => {
      const send = senderFor(socket);
      const session = assist?.open((event) => send(JSON.stringify(event)));
      socket.on('message', (data) => session?.receive(String(data)));
      socket.on('close', () => session?.close());
    },
  );
}
