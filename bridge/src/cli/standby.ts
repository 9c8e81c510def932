// A Bridge that exits can tell nobody why, and the Supervisor's watchdog soon gives up on it.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal, refusalOfStorage } from '../contract/refusal.ts';
import { freeBytes } from '../files/disk.ts';
import type { BridgeOptions } from '../ground.ts';
import { admit, tokenCheck } from '../server/access.ts';
import { sendError } from '../server/errors.ts';
import { createServer } from '../server/server.ts';
import { loadToken } from '../settings/token.ts';

const CAUSES = ['data_damaged', 'data_too_new', 'disk_full'];
const DISK_CHECK_MS = 2000;
const ROOM_TO_START = 4 * 1024 * 1024;

/**
 * Answers every request with the reason why the Bridge could not start, until `stopping` or until a full disk has
 * room again. Any other error is thrown on.
 */
export async function standBy(error: unknown, options: BridgeOptions, stopping: AbortSignal, listening: Listening) {
  const cause = error instanceof Refusal ? error : refusalOfStorage(error);
  if (!cause || !CAUSES.includes(cause.code)) throw error;
  await using server = createServer(options);
  server.log.error({ code: cause.code }, `The Bridge cannot start. ${cause.message}`);

  const tokenFile = join(options.data, 'token');
  const hasToken = tokenCheck(await loadToken(tokenFile));
  server.setErrorHandler(sendError);
  server.addHook('onRequest', async (request) => {
    admit(request, hasToken(request));
    if (request.routeOptions.url !== '/live') throw new Refusal(503, cause.code, cause.message);
  });
  server.get('/live', () => ({ live: true }));
  listening({ url: await server.listen({ host: options.host, port: options.port }), tokenFile });

  do await sleep(DISK_CHECK_MS, undefined, { signal: stopping }).catch(() => {});
  while (!stopping.aborted && (cause.code !== 'disk_full' || freeBytes(options.data) < ROOM_TO_START));
}

export type Listening = (place: { url: string; tokenFile: string }) => void;
