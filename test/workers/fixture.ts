import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import { MIB, type WorkerKind } from '../../bridge/src/workers/kind.ts';
import { STDIO } from '../../bridge/src/workers/kinds/stdio.ts';
import { Workers } from '../../bridge/src/workers/workers.ts';
import { descendants, isRunning } from '../stack/processes.ts';

const python = execFileSync('python', ['-c', 'import sys; print(sys.base_prefix, end="")'], { encoding: 'utf8' });
export const HOSTILE = {
  command: ['/python/bin/python3.14', '-I', '-S', '-B', '/package'],
  programFiles: { '/python': python, '/package': join(import.meta.dirname, 'hostile') },
};

/** Stands for the Bridge's data folder. */
export const data = mkdtempSync(join(tmpdir(), 'workers-'));
afterAll(() => rmSync(data, { recursive: true }));

/** A kind that may fork and open sockets, as the browser does, so that the layers below the filter are tried too. */
export const LENIENT: WorkerKind = { ...STDIO, name: 'browser', denials: [] };

export const withLimits = (kind: WorkerKind, limits: object) => ({ ...kind, limits: { ...kind.limits, ...limits } });
export const machine = (total: number, free = total) => ({ total: () => total * MIB, free: () => free * MIB });
export const workerProcesses = () => descendants(process.pid).flatMap(({ pid }) => (isRunning(pid) ? [pid] : []));

export function openWorkers(kinds = [STDIO], parts: object = {}): Workers {
  const ignore = () => {};
  const log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  const site = { inApp: false, privateFolders: [data] };
  const common = { site, log, appStart: undefined, onChange: ignore, memory: machine(8192) };
  const workers = new Workers({ ...common, ...parts }, kinds);
  onTestFinished(() => workers.close());
  return workers;
}

/** Starts the hostile package. `attempt` gives an outcome, or the reason why the worker ended instead. */
export async function startHostile(kind = STDIO, workers = openWorkers([kind]), signal?: AbortSignal) {
  let answer = (_outcome: object) => {};
  const worker = await workers.start(kind.name, { ...HOSTILE, signal, onMessage: (text) => answer(JSON.parse(text)) });
  const attempt = (...words: unknown[]) =>
    new Promise<Record<string, unknown>>((resolve) => {
      answer = (outcome) => typeof outcome === 'object' && resolve({ ...outcome });
      worker.ended.then(({ reason }) => resolve({ ended: reason }));
      worker.send(JSON.stringify(words));
    });
  return { worker, attempt };
}
