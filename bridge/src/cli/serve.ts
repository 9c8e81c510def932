import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { Settings } from '../contract/system.ts';
import type { BridgeOptions } from '../ground.ts';
import { MIB } from '../sandbox/limits.ts';
import { startBridge } from '../start.ts';
import { endStartUp } from './engine.ts';
import { LogLevel, parseFlags, ScriptedService, Switch, usageError } from './flags.ts';
import type { Listening } from './standby.ts';

export const DEFAULT_PORT = 8766;

export const ServeFlags = z.object({
  data: z.string('name the folder for private state').min(1),
  workspaces: z.string().min(1).optional(),
  host: z.string().min(1).default('127.0.0.1'),
  port: z.coerce.number().int().min(0).max(65_535).default(DEFAULT_PORT),
  'tls-cert': z.string().optional(),
  'tls-key': z.string().optional(),
  supervisor: z.url({ protocol: /^https?$/ }).optional(),
  'max-parallel-turns': z.coerce.number().pipe(Settings.shape.max_parallel_turns).optional(),
  'command-memory-mib': z.coerce.number().int().min(64).optional(),
  guardian: Settings.shape.guardian.optional(),
  'guardian-wait-seconds': z.coerce.number().int().min(1).max(86_400).optional(),
  'log-level': LogLevel,
  'enable-mcp': Switch,
  'enable-local-mcp': Switch,
  'enable-stdio-mcp': Switch,
  'mcp-packages': z.string().min(1).optional(),
  'enable-browser': Switch,
  'scripted-service': ScriptedService,
});

export async function serve(args: string[]): Promise<void> {
  const flags = parseFlags(args, ServeFlags);
  const { 'tls-cert': cert, 'tls-key': key, 'max-parallel-turns': max_parallel_turns } = flags;
  if (!cert !== !key) throw usageError('--tls-cert and --tls-key go together.');
  const token = process.env.SUPERVISOR_TOKEN;
  if (flags.supervisor && !token) throw usageError('--supervisor needs SUPERVISOR_TOKEN in the environment.');
  await serveUntilSignalled({
    data: flags.data,
    workspaces: flags.workspaces,
    host: flags.host,
    port: flags.port,
    tls: cert && key ? { cert: readFileSync(cert), key: readFileSync(key) } : undefined,
    logLevel: flags['log-level'],
    settings: {
      ...(max_parallel_turns && { max_parallel_turns }),
      ...(flags.guardian && { guardian: flags.guardian }),
    },
    features: {
      mcp: flags['enable-mcp'],
      local_mcp: flags['enable-local-mcp'],
      stdio_mcp: flags['enable-stdio-mcp'],
      browser: flags['enable-browser'],
    },
    commandMemoryBytes: flags['command-memory-mib'] && flags['command-memory-mib'] * MIB,
    guardianWaitMs: flags['guardian-wait-seconds'] && flags['guardian-wait-seconds'] * 1000,
    mcpPackages: flags['mcp-packages'],
    scriptedService: flags['scripted-service'],
    supervisor: flags.supervisor && token ? { url: flags.supervisor, token } : undefined,
  });
}

export async function serveUntilSignalled(options: BridgeOptions): Promise<void> {
  process.umask(0o077);
  const stopping = new AbortController();
  const signalled = once(stopping.signal, 'abort');
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopping.abort());
  const listening: Listening = ({ url, tokenFile }) => console.log(JSON.stringify({ url, token_file: tokenFile }));
  while (!stopping.signal.aborted) {
    const bridge = await startBridge(options).catch(async (error) =>
      (await import('./standby.ts')).standBy(error, options, stopping.signal, listening),
    );
    if (!bridge) continue;
    endStartUp();
    listening(bridge);
    await signalled;
    await bridge.stop();
  }
}
