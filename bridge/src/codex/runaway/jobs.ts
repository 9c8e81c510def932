// Sorts Codex's children into what can be measured and stopped as one.
import {
  argumentsOf,
  field,
  kill,
  nameOf,
  type Process,
  ProcessTree,
  threadsOf,
  usageOf,
} from '../../sandbox/processes.ts';

/** `codex-code-mode-host`, as the kernel shortens it. It runs the scripts of every chat. */
const SCRIPT_HOST = 'codex-code-mode';

export interface Job {
  kind: 'command' | 'script';
  /** Codex's own child. */
  pid: number;
  /** A command's permission profile, which names its chat's scratch folder. A command cannot alter it. */
  profile: string;
  tasks: number;
  memoryBytes: number;
  /** The part of its memory that is also the machine's shared memory. */
  sharedBytes: number;
  /** Whether it has run since the last look. */
  busy: boolean;
  stop(): void;
}

/** The host gives each script a thread, and names all its other threads differently. */
export const hasLiveScript = ({ kind, pid }: Job) =>
  kind === 'script' && threadsOf(pid).some((status) => nameOf(status) === SCRIPT_HOST);

const sum = (processes: Process[], name: string) =>
  processes.reduce((total, { status }) => total + field(status, name), 0);

function profileOf(launcher: number): string | undefined {
  const args = argumentsOf(launcher);
  const at = args.indexOf('--permission-profile');
  return at < 0 ? undefined : args[at + 1];
}

export class Jobs {
  readonly #root: number;
  readonly #tree: ProcessTree;
  #wakings = new Map<number, number>();

  /** `root` is Codex or, outside the App, the bubblewrap around it. */
  constructor(root: number) {
    this.#root = root;
    this.#tree = new ProcessTree(root);
  }

  look(): Job[] {
    const { childrenOf, below } = this.#tree.read();
    const before = this.#wakings;
    this.#wakings = new Map();

    const jobOf = (kind: Job['kind'], head: Process, profile = ''): Job => {
      const { pid } = head;
      const inside = below(pid);
      const processes = [head, ...inside];
      const wakings = sum(processes, 'voluntary_ctxt_switches');
      this.#wakings.set(pid, wakings);
      return {
        kind,
        pid,
        profile,
        ...usageOf(processes),
        sharedBytes: 1024 * sum(processes, 'RssShmem'),
        busy: wakings !== before.get(pid) || processes.some(({ status }) => /\nState:\s+[RD]/.test(status)),
        stop() {
          // The first of a namespace takes all the others with it. The launcher stays, to remove its mount points.
          for (const each of kind === 'script' ? [head] : inside) kill(each.pid);
        },
      };
    };
    // It stops at a launcher, so a command cannot pass for anything else by the name that it takes.
    const jobsBelow = (parent: number): Job[] =>
      childrenOf(parent).flatMap((child) => {
        if (nameOf(child.status) === SCRIPT_HOST) return jobOf('script', child);
        const profile = profileOf(child.pid);
        return profile ? jobOf('command', child, profile) : jobsBelow(child.pid);
      });
    return jobsBelow(this.#root);
  }
}
