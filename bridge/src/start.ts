import { type Candidate, letProofGoOn, startCandidate } from './codex/candidate.ts';
import { type BridgeOptions, type Ground, openGround } from './ground.ts';
import { VERSION } from './settings/version.ts';

/** Codex must not touch data that is too new or not yet restored, and judging other data takes every feature. */
function startCodexEarly({ stateFiles, paths, setting }: Ground, started: AsyncDisposableStack): Candidate | undefined {
  if (!stateFiles.isNew && !stateFiles.wasLastOpenedBy(VERSION)) return undefined;
  try {
    const candidate = startCandidate(paths, setting);
    started.defer(() => candidate.codex.close());
    return candidate;
  } catch {
    // The runtime tries again, and has the means to say what is wrong.
    return undefined;
  }
}

/** What started last stops first. */
export async function startBridge(options: BridgeOptions) {
  await using started = new AsyncDisposableStack();
  const ground = await openGround(options, started);
  const candidate = startCodexEarly(ground, started);
  const { runBridge } = await import('./app.ts');
  await letProofGoOn();
  const url = await runBridge(ground, started, candidate);
  const running = started.move();
  return { url, tokenFile: ground.paths.token, stop: () => running.disposeAsync() };
}
