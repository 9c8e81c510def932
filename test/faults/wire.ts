import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** The network between Home Assistant and the Bridge. */
export async function startWire(bridgeUrl: string) {
  const pairs = new Set<{ home: Socket; bridge: Socket }>();
  let cuts = 0;
  const server = createServer({ noDelay: true }, (home) => {
    if (cuts > 0) return void home.destroy();
    const bridge = connect({ port: Number(new URL(bridgeUrl).port), host: '127.0.0.1', noDelay: true });
    const pair = { home, bridge };
    pairs.add(pair);
    home.pipe(bridge).pipe(home);
    home.on('error', () => bridge.destroy()).on('close', () => pairs.delete(pair));
    bridge.on('error', () => home.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const hangUp = () => {
    for (const { home, bridge } of pairs) for (const socket of [home, bridge]) socket.destroy();
  };

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** What one side sends is lost first, so that the other's requests arrive but get no answer. */
    async cut(unheard: 'home' | 'bridge', ms: number) {
      cuts++;
      for (const pair of pairs) pair[unheard].unpipe().resume();
      await sleep(ms);
      hangUp();
      cuts--;
    },
    async stop() {
      server.close();
      hangUp();
    },
  };
}
