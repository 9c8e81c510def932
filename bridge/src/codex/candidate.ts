import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Refusal } from '../contract/refusal.ts';
import { killOrphanedSandboxes } from '../sandbox/orphans.ts';
import { sandboxUnavailable } from '../sandbox/proof.ts';
import type { Paths } from '../settings/paths.ts';
import type { CodexSetting } from './configuration.ts';
import { Connection, UNWATCHED } from './connection.ts';
import { initialize } from './initialize.ts';
import { prepareLaunch } from './launch.ts';
import { policyNotLoaded } from './policy.ts';
import { discardTraceLog } from './trace-log.ts';
import { verifyCodex } from './verify.ts';

/** A Codex that has been started, and may serve only once `proven` resolves. If that rejects, it has been ended. */
export interface Candidate {
  codex: Connection;
  proven: Promise<void>;
}

export function startCandidate(paths: Paths, setting: CodexSetting): Candidate {
  const codex = new Connection(prepareLaunch(paths, setting), UNWATCHED);
  const proven = prove(codex, paths, setting);
  // It may fail before anyone waits for it.
  proven.catch(() => {});
  return { codex, proven };
}

/** Call between long steps that hold the event loop, so that Codex's answers are read and it works meanwhile. */
export async function letProofGoOn(): Promise<void> {
  // The first can come before the loop has looked at its pipes.
  await setImmediate();
  await setImmediate();
}

async function prove(codex: Connection, paths: Paths, setting: CodexSetting): Promise<void> {
  try {
    await initialize(codex);
    discardTraceLog(paths.codexHome);
    await verifyCodex(codex, paths, setting);
    killOrphanedSandboxes([paths.scratch, join(paths.proof, 'run'), paths.codexRequirements]);
  } catch (error) {
    codex.kill();
    const lastWords = await codex.closed;
    if (!(error instanceof Refusal && error.code === 'codex_unavailable')) throw error;
    throw lastWords.startsWith('bwrap')
      ? sandboxUnavailable(lastWords)
      : (policyNotLoaded(lastWords) ?? new Error(lastWords || 'it gave no reason.'));
  }
}
