import { Refusal } from '../contract/refusal.ts';
import { MACHINE_MEMORY, MEMORY_RESERVE, MIB, megabytes } from '../sandbox/limits.ts';
import type { WorkerKind } from './kind.ts';

const MAX_WORKERS = 4;
const MAX_BUDGET = 2048 * MIB;

const shareOf = ({ limits }: WorkerKind) => limits.memoryBytes + limits.scratchBytes;

/** All kinds together may be promised half of the machine's memory. Throws unless `kind` fits beside `running`. */
export function requireRoom(kind: WorkerKind, running: WorkerKind[], memory = MACHINE_MEMORY): void {
  const budget = Math.min(memory.total() / 2, MAX_BUDGET);
  const share = shareOf(kind);
  if (share > budget) {
    const message = `${kind.title} needs a machine with ${megabytes(2 * share)} of memory. This one has ${megabytes(memory.total())}.`;
    throw new Refusal(503, 'worker_machine_too_small', message);
  }
  if (running.length >= MAX_WORKERS || running.reduce((sum, each) => sum + shareOf(each), share) > budget) {
    const message = `${kind.title} has no room beside the other isolated programs. Try again when one has finished.`;
    throw new Refusal(503, 'workers_busy', message);
  }
  if (memory.free() < share + MEMORY_RESERVE) {
    const message = `${kind.title} needs ${megabytes(share + MEMORY_RESERVE)} of free memory, and there is ${megabytes(memory.free())}. Stop something else on this machine, or try later.`;
    throw new Refusal(503, 'worker_low_memory', message);
  }
}
