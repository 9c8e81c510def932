import type { ScriptedModel } from '../../dev/service/model.ts';
import { stateFolder, stopWith } from '../../dev/stack/parts.ts';
import { addServer, pickTools } from '../stack/mcp.ts';
import { startNetwork } from '../stack/network.ts';
import { startEverything } from '../stack/network-mcp.ts';
import { startBareSide } from './bare-side.ts';
import { startBridgeSide } from './bridge-side.ts';
import type { Side } from './measure.ts';

/** Bare Codex with an HTTPS MCP server in its own configuration, and the Bridge with the same server behind the relay. */
export async function startMcpSides(model: ScriptedModel, parts: AsyncDisposableStack): Promise<[Side, Side]> {
  const network = stopWith(parts, await startNetwork());
  const { url } = await stopWith(parts, await startEverything(network)).host('https://mcp.example.com/mcp');
  const direct = stopWith(parts, await startBareSide(model, stateFolder(parts), { network, url }));
  const relayed = stopWith(parts, await startBridgeSide(model, { network, args: ['--enable-mcp'] }));
  const server = await addServer(relayed.bridge, { name: 'Bench', url, reach: 'public' });
  await pickTools(relayed.bridge, server, { echo: 'allow' });
  return [direct, relayed];
}
