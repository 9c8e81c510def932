// The scripted model: it does each task's job, unless a fault is waiting for a request.
import { call, pause, type ScriptedModel, type Step, typed, viaScript } from '../../dev/service/model.ts';
import type { ModelRequest } from '../../dev/service/model-request.ts';
import type { HomeChanges } from './home-change.ts';
import { cues, type Task } from './ledger.ts';

export type Failure = 401 | 429 | 500 | 'half';

const TASK_NAME = /task_\d+_end/g;
/** Every command lingers, so that the Bridge has to end it. */
export const LINGERING = 'sleep 86400';
export const MARKS_FILE = 'marks.log';
export const DRAFTS = 'drafts';
export const MARK = /mark_\d+_\d+/g;

function toolCall({ job, codeMode, marks }: Task, mark: string, home: HomeChanges): Step {
  const use = (tool: string, input: object) =>
    codeMode ? viaScript(`mcp__tools__${tool}`, input) : call(tool, input, 'mcp__tools');
  if (job === 'action') return use('home_call', { action: 'script.mark', data: { mark } });
  if (job === 'change') {
    return use('home_propose', { summary: mark, changes: home.changesOf(mark, marks.length === 1) });
  }
  const input =
    job === 'files'
      ? { cmd: `mkdir -p ${DRAFTS} && cd ${DRAFTS} && rm -f mark_* && echo ${mark} | tee {1..20} ${mark} > /dev/null` }
      : { cmd: `echo ${mark} >> ${MARKS_FILE} && echo wrote:${mark}; ${LINGERING}`, yield_time_ms: 700 };
  return codeMode ? viaScript('exec_command', input) : call('exec_command', input);
}

const hangUp: Step = [() => Promise.reject(Object.assign(new Error('Half a stream'), { code: 'ECONNRESET' }))];

export class Provider {
  readonly #tasks = new Map<string, Task>();
  readonly #failures: { failure: Failure; served: () => void }[] = [];

  readonly home: HomeChanges;

  constructor(model: ScriptedModel, home: HomeChanges) {
    this.home = home;
    model.fallback = (request) => this.#answer(request);
  }

  newTask(choices: Pick<Task, 'job' | 'codeMode' | 'chat'>): Task {
    const name = `task_${this.#tasks.size}_end`;
    const task = { ...choices, name, codexTurns: new Set<string>(), marks: [], reported: new Set<string>() };
    this.#tasks.set(name, task);
    return task;
  }

  /** Answers the next requests so, and resolves when they have all come. */
  async fail(failure: Failure, requests: number): Promise<void> {
    const serve = () => new Promise<void>((served) => this.#failures.push({ failure, served }));
    await Promise.all(Array.from({ length: requests }, serve));
  }

  #answer(request: ModelRequest) {
    const task = this.#tasks.get(request.prompt.match(TASK_NAME)?.[0] ?? '');
    if (!task) throw new Error(`Nobody sent this prompt: ${request.prompt}`);
    this.#note(task, request);
    const { failure, served } = this.#failures.shift() ?? {};
    served?.();
    cues.emit('model');
    if (typeof failure === 'number') return { status: failure };
    const steps = this.#stepsFor(task, request);
    if (!failure) return steps;
    const events = steps.flat();
    // A tool call is sent whole, which leaves Codex to decide whether it has run.
    return [events.slice(0, Math.ceil(events.length / 2)), pause(30), hangUp];
  }

  #note(task: Task, { headers, raw, outputs }: ModelRequest): void {
    task.codexTurns.add(JSON.parse(String(headers['x-codex-turn-metadata'])).turn_id);
    task.context ??= raw.match(TASK_NAME) ?? [];
    const output = outputs.join();
    for (const mark of task.marks) if (output.includes(`wrote:${mark}`)) task.reported.add(mark);
    if (task.marks.length === 1 && output.includes('It was accepted')) task.reported.add(task.marks[0] ?? '');
  }

  #stepsFor(task: Task, { outputs }: ModelRequest): Step[] {
    if (task.job === 'talk') return [typed(`${'The heron stands 🏠 still. '.repeat(4)}Done.`)];
    if (task.job === 'change' && outputs.length > 0) task.answer = outputs.at(-1);
    if (outputs.length > 0) return [typed('That is done.')];
    const mark = `mark_${task.name.split('_')[1]}_${task.marks.length}`;
    task.marks.push(mark);
    return [toolCall(task, mark, this.home)];
  }
}
