// What surrounds a Bridge and its Home Assistant, both when their data is frozen and when it is opened again.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startModel } from '../../dev/service/model.ts';
import { type BridgeOptions, startBridge } from '../../dev/stack/bridge.ts';
import { stopWith } from '../../dev/stack/parts.ts';
import { answering } from '../stack/mcp.ts';
import { startNetwork } from '../stack/network.ts';
import { startEverything } from '../stack/network-mcp.ts';
import type { ClockSetting } from '../stack/set-clock.ts';

export const FROZEN = join(import.meta.dirname, 'frozen');
/** Ends the name of an archive that also holds Codex's history and Home Assistant's side. */
export const WHOLE = '-whole.tar.gz';
export const MCP_SERVER = { url: 'https://tools.example.com/mcp', token: 'garden-gate' };

/** Written out, so that an update of the reference server cannot change what was allowed. */
const ECHO = {
  name: 'echo',
  description: 'Says it again',
  inputSchema: { type: 'object', properties: { message: { type: 'string' } }, required: ['message'] },
};

/** The Bridge's clock starts at `time`, since a proposal lapses after a week. */
export async function startWorld(
  parts: AsyncDisposableStack,
  time: string,
  options: Pick<BridgeOptions, 'bundle'> & { dir: string },
) {
  const CLOCK_FILE = join(options.dir, 'clock.json');
  writeFileSync(CLOCK_FILE, JSON.stringify({ offset: Date.parse(time) - Date.now() } satisfies ClockSetting));
  const env = { CLOCK_FILE, NODE_OPTIONS: `--import=${import.meta.resolve('../stack/set-clock.ts')}` };

  const network = stopWith(parts, await startNetwork());
  const { host } = stopWith(parts, await startEverything(network));
  await host(MCP_SERVER.url, {
    require: { authorization: `Bearer ${MCP_SERVER.token}` },
    intercept: answering('tools/list', { result: { tools: [ECHO] } }),
  });
  const model = stopWith(parts, await startModel());
  const choices = { ...options, model, network, env, args: ['--enable-mcp'] };
  const bridge = stopWith(parts, await startBridge({ ...choices, guardian: 'off' }));
  await bridge.signIn();
  return { model, bridge };
}

/** The archive holds placeholders for the Bridge's address and token, which each start makes anew. */
export function replaceInEntries(config: string, replacements: Record<string, string>): void {
  const file = join(config, '.storage/core.config_entries');
  let text = readFileSync(file, 'utf8');
  for (const [from, to] of Object.entries(replacements)) {
    if (!text.includes(from)) throw new Error("The integration's entry lacks the Bridge's address or token.");
    text = text.replaceAll(from, to);
  }
  writeFileSync(file, text);
}
