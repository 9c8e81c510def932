// Speaks to the Host Access App.
import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import type { Answer, Machine, Outcome, Run } from '../../../codex_host_access_app/service/wire.ts';
import { readLine, seal, unseal } from '../../../codex_host_access_app/service/wire.ts';
import type { HostOffer } from '../contract/host.ts';
import { hostRefusal } from './refusals.ts';

const PATIENCE_MS = 15_000;
/** Shorter than the time that a stopped turn gets, and longer than the App takes to kill a group. */
const STOP_PATIENCE_MS = 7000;

/** Gives nothing when the request may have arrived, but no answer did. */
async function ask({ ip_address, port, key }: HostOffer, run?: Run, stop?: AbortSignal): Promise<Answer | undefined> {
  const [id, secret] = [randomUUID(), Buffer.from(key, 'hex')];
  const socket = connect({ host: ip_address, port });
  const giveUpAfter = (ms: number) => setTimeout(() => socket.destroy(), ms);
  const timers = [giveUpAfter(PATIENCE_MS + (run?.seconds ?? 0) * 1000)];
  const halt = () => {
    socket.end();
    timers.push(giveUpAfter(STOP_PATIENCE_MS));
  };
  let sent = false;
  stop?.addEventListener('abort', halt);
  socket.on('connect', () => {
    if (stop?.aborted) return void socket.destroy();
    sent = true;
    socket.write(seal(secret, 'request', { id, sent_at: Date.now(), ...(run && { run }) }));
  });
  try {
    return unseal<Answer>(secret, id, await readLine(socket));
  } catch {
    if (sent) return undefined;
    throw hostRefusal('unreachable');
  } finally {
    stop?.removeEventListener('abort', halt);
    timers.forEach(clearTimeout);
    socket.destroy();
  }
}

export async function identify(offer: HostOffer): Promise<Machine> {
  const answer = await ask(offer);
  if (answer && 'machine' in answer) return answer.machine;
  throw hostRefusal(answer && 'refused' in answer ? answer.refused : 'unreachable');
}

/** Gives nothing when what became of the command is not known. */
export async function runOnHost(offer: HostOffer, run: Run, stop: AbortSignal): Promise<Outcome | undefined> {
  const answer = await ask(offer, run, stop);
  if (answer && 'refused' in answer) throw hostRefusal(answer.refused);
  return answer && 'outcome' in answer ? answer.outcome : undefined;
}
