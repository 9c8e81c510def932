// The App's entry point: the only code that runs as root.

import { dirname } from 'node:path';
import * as z from 'zod';
import { imageFiles, proveImage, writeImageFiles } from '../codex/image.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Allowed } from '../feature/feature.ts';
import { newStart, recordProofs } from '../sandbox/start-record.ts';
import { APP } from '../settings/paths.ts';
import { readAppOptions } from './app-options.ts';
import { parseFlags, ScriptedService } from './flags.ts';
import { claimVolume, repairOwnership } from './ownership.ts';
import { DEFAULT_PORT, serveUntilSignalled } from './serve.ts';

/** The user and group `codex`. */
const APP_USER = 1000;

const AppFlags = z.object({
  supervisor: z
    .url({ protocol: /^http$/, error: 'must be an http URL' })
    .transform((url) => new URL(url).origin)
    .default('http://supervisor'),
  'scripted-service': ScriptedService,
});

export async function app(args: string[]): Promise<void> {
  const token = takeSupervisorToken();
  const flags = parseFlags(args, AppFlags);
  beRoot('app');
  claimVolume(dirname(APP.options));
  const { log_level, max_parallel_turns, ...options } = readAppOptions(APP.options);
  for (const folder of [APP.data, APP.workspaces]) repairOwnership(folder, APP_USER);
  const appStart = newStart(APP.startRecord, imageFiles());
  const features = {
    mcp: options.enable_mcp,
    local_mcp: options.enable_local_mcp,
    stdio_mcp: options.enable_stdio_mcp,
    browser: options.enable_browser,
  };
  await recordProofs(appStart, { image: proveImage, ...(await proofsOfWorkers(features)) });
  dropRoot();

  await serveUntilSignalled({
    data: APP.data,
    workspaces: APP.workspaces,
    host: '0.0.0.0',
    port: DEFAULT_PORT,
    tls: undefined,
    logLevel: log_level,
    settings: max_parallel_turns ? { max_parallel_turns } : {},
    features,
    scriptedService: flags['scripted-service'],
    appStart,
    ...(token && { supervisor: { url: flags.supervisor, token } }),
  });
}

/** With every option off there is no worker, and the features can load while Codex starts. */
async function proofsOfWorkers(features: Allowed) {
  if (!Object.values(features).includes(true)) return {};
  const [{ FEATURES }, { workerProofs }] = await Promise.all([import('../app.ts'), import('../workers/index.ts')]);
  return workerProofs(await FEATURES.workerKinds(features), APP_USER);
}

export function prepareImage(args: string[]): void {
  parseFlags(args, z.object({}));
  beRoot('prepare-image');
  writeImageFiles();
}

/** The copy in /proc stays root's: a process that has changed its user is closed to that user. */
function takeSupervisorToken(): string | undefined {
  const token = process.env.SUPERVISOR_TOKEN;
  delete process.env.SUPERVISOR_TOKEN;
  delete process.env.HASSIO_TOKEN;
  return token;
}

function beRoot(command: string): void {
  if (process.getuid?.() !== 0) {
    throw new Refusal(400, 'not_root', `${command} runs as root in the App's image. Elsewhere, use serve.`);
  }
  // What root writes, the App's user must be able to read.
  process.umask(0o022);
}

/** As root, setuid also replaces the saved id and clears every capability, so there is no way back. */
function dropRoot(): void {
  process.setgroups?.([]);
  process.setgid?.(APP_USER);
  process.setuid?.(APP_USER);
}
