import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { type BridgeOptions, startBridge } from '../app.ts';
import { Settings } from '../contract/system.ts';
import { parseFlags, usageError } from './flags.ts';

const ServeFlags = z.object({
  data: z.string('name the folder for private state').min(1),
  workspaces: z.string().min(1).optional(),
  host: z.string().min(1).default('127.0.0.1'),
  port: z.coerce.number().int().min(0).max(65_535).default(8766),
  'tls-cert': z.string().optional(),
  'tls-key': z.string().optional(),
  'max-parallel-turns': z.coerce.number().pipe(Settings.shape.max_parallel_turns).optional(),
  'log-level': z.enum(['debug', 'info', 'warn', 'error']).default('info'),
  // It receives the sign-in, so it must be on this machine.
  'scripted-service': z
    .url({
      protocol: /^http$/,
      hostname: /^(127\.0\.0\.1|localhost|\[::1\])$/,
      error: 'must be an http URL on loopback',
    })
    .transform((url) => new URL(url).origin)
    .optional(),
});

export async function serve(args: string[]): Promise<void> {
  const flags = parseFlags(args, ServeFlags);
  const { 'tls-cert': cert, 'tls-key': key, 'max-parallel-turns': max_parallel_turns } = flags;
  if (!cert !== !key) throw usageError('--tls-cert and --tls-key go together.');
  await serveUntilSignalled({
    data: flags.data,
    workspaces: flags.workspaces,
    host: flags.host,
    port: flags.port,
    tls: cert && key ? { cert: readFileSync(cert), key: readFileSync(key) } : undefined,
    logLevel: flags['log-level'],
    settings: max_parallel_turns ? { max_parallel_turns } : {},
    scriptedService: flags['scripted-service'],
  });
}

async function serveUntilSignalled(options: BridgeOptions): Promise<void> {
  process.umask(0o077);
  const signalled = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  const bridge = await startBridge(options);
  console.log(JSON.stringify({ url: bridge.url, token_file: bridge.tokenFile }));
  await signalled;
  await bridge.stop();
}
