import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stateFolder, stopWith } from '../../../dev/stack/parts.ts';
import { until } from '../../../dev/stack/wait.ts';
import { bundle } from '../../../script/bundle.ts';
import { startSupervisor } from '../../stack/supervisor.ts';
import { residentMiB } from '../kernel.ts';
import { startLinked } from '../linked.ts';
import { type Report, ratioRow } from '../report.ts';

const SETTLE_MS = 15_000;

async function startEmptyServer(parts: AsyncDisposableStack): Promise<number> {
  const dir = stateFolder(parts);
  const { files } = await bundle({ server: join(import.meta.dirname, '../empty-server.ts') }, dir);
  for (const { path, code } of files) writeFileSync(path, code);
  writeFileSync(join(dir, 'package.json'), '{"type":"module"}');
  const server = spawn(process.execPath, ['server.js', 'empty.sqlite'], {
    cwd: dir,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  parts.use(server);
  await once(server.stdout, 'data', { signal: AbortSignal.timeout(60_000) });
  return server.pid ?? 0;
}

// As in the App: announced to the Supervisor, signed in and linked to Home Assistant.
export default (async (add, parts) => {
  const empty = await startEmptyServer(parts);
  const supervisor = stopWith(parts, await startSupervisor());
  const { bridge } = await startLinked(parts, { bridge: supervisor.forBridge });
  await until('the announcement', () => supervisor.messages.size);
  await sleep(SETTLE_MS);
  add(ratioRow('Bridge RSS, idle', 'MiB', residentMiB(empty), residentMiB(bridge.pid), 1.2));
}) satisfies Report;
