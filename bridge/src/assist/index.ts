import type { Feature } from '../feature/feature.ts';
import type { Server } from '../server/server.ts';
import { senderFor, socketOnly } from '../server/socket.ts';
import type { Assist } from './assist.ts';
import type { ExchangeParts } from './exchange.ts';

export const assistFeature: Feature<ExchangeParts> = {
  open({ log, account, budget, models, providerTools, oneOffs, gate, catalogue, checkMessage }) {
    let assist: Assist | undefined;

    // Most homes never add Assist, so its code is loaded by the first request.
    async function onRequest() {
      const module = await import('./assist.ts');
      assist ??= new module.Assist({
        log,
        account,
        budget,
        models,
        providerTools,
        oneOffs,
        gate,
        catalogue,
        checkMessage,
      });
    }

    function routes(server: Server): void {
      server.get('/link/assist', { ...socketOnly, onRequest }, (socket) => {
        const send = senderFor(socket);
        const session = assist?.open((event) => send(JSON.stringify(event)));
        socket.on('message', (data) => session?.receive(String(data)));
        socket.on('close', () => session?.close());
      });
    }

    return { routes: [routes] };
  },
};
