// One of the suite's homes, in real Home Assistant, linked to a Bridge.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createConnection, createLongLivedTokenAuth } from 'home-assistant-js-websocket';
import { writeHouse } from '../demo/house.ts';
import type { BridgeClient } from '../stack/bridge-client.ts';
import { startHomeAssistant } from '../stack/home-assistant.ts';
import { stateFolder, stopWith } from '../stack/parts.ts';
import { until } from '../stack/wait.ts';
import { House } from './house.ts';
import type { Home } from './job.ts';
import { differences, pictureOf } from './picture.ts';

function filesOf({ files, floors, devices, gone, phones }: Home): Record<string, string> {
  const hub = globSync('hub/*.{py,json}', { cwd: import.meta.dirname }).map((path) => [
    `custom_components/${path}`,
    readFileSync(join(import.meta.dirname, path), 'utf8'),
  ]);
  return { ...files, ...Object.fromEntries(hub), 'hub.json': JSON.stringify({ floors, devices, gone, phones }) };
}

export async function startSite(home: Home, bridge: BridgeClient) {
  await using parts = new AsyncDisposableStack();
  const dir = stateFolder(parts);
  // The hub's devices are the demo's.
  writeHouse(dir);
  const options = { dir, bridge, access: 'change', throwaway: true, files: filesOf(home) } as const;
  const ha = stopWith(parts, await startHomeAssistant(options));
  const socket = await createConnection({ auth: createLongLivedTokenAuth(ha.url, ha.adminToken) });
  parts.defer(() => socket.close());
  const linked = () => until('the link', async () => socket.connected && (await bridge.get('/v1/home')).connected);
  await linked();
  const { time_zone } = await socket.sendMessagePromise<{ time_zone: string }>({ type: 'get_config' });
  const house = new House(socket, ha.config, time_zone);
  const present = new Set((await house.states()).map(({ entity_id }) => entity_id));
  const [missing] = home.devices.flatMap(([, , things]) => things).find(([id]) => !present.has(id)) ?? [];
  if (missing)
    throw new Error(`The home lacks ${missing}.\n${readFileSync(join(dir, 'console.log'), 'utf8').slice(-4000)}`);
  // Home Assistant adds some rooms of its own.
  for (const { area_id, floor_id } of await house.list('area')) {
    if (!floor_id) await house.ws('config/area_registry/delete', { area_id });
  }
  await home.furnish(house);
  const [states, picture] = [await house.states(), await pictureOf(house)];
  const started = parts.move();
  let wasRestarted = false;

  return {
    house,
    stop: () => started.disposeAsync(),
    async restart() {
      wasRestarted = true;
      await ha.restart();
      await linked();
    },
    /** Puts the states back, and gives whatever else is not as it was at the start. */
    async reset(): Promise<string[]> {
      if (wasRestarted) return ['a restart'];
      await house.hub('reset', { states });
      return differences(picture, await pictureOf(house));
    },
  };
}

export type Site = Awaited<ReturnType<typeof startSite>>;
