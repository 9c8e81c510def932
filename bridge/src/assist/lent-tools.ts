import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { AssistEvent, AssistRequest, AssistToolResult } from '../contract/assist.ts';
import { Refusal } from '../contract/refusal.ts';
import { type Tool, type ToolResult, textResult } from '../gate/tool.ts';

const MAX_CALLS = 20;
const Arguments = z.record(z.string(), z.unknown()).default({});

export const tooManySteps = (steps: number) =>
  new Refusal(429, 'too_many_steps', `Codex was stopped after ${steps} steps. Ask for less at a time.`);

/** OpenAI refuses a tool whose schema starts with a choice. Home Assistant checks the arguments itself. */
const plainObject = ({ oneOf, anyOf, allOf, not, ...schema }: Record<string, unknown>) => schema;

/** The tools that Home Assistant lends to one exchange. What is exposed is granted, so none asks for consent. */
export class LentTools {
  readonly tools: Tool[];
  readonly #send: (event: AssistEvent) => void;
  readonly #control: AbortController;
  readonly #waiting = new Map<string, PromiseWithResolvers<ToolResult>>();
  #calls = 0;

  constructor(offered: AssistRequest['tools'], send: (event: AssistEvent) => void, control: AbortController) {
    this.#send = send;
    this.#control = control;
    this.tools = offered.map(({ name, description, input_schema, read_only }) => ({
      name,
      description,
      group: read_only ? 'home_read' : 'home_control',
      inputSchema: plainObject(input_schema),
      prepare: (input) => {
        const { data: args } = Arguments.safeParse(input);
        if (!args) throw new Refusal(400, 'invalid_arguments', 'The arguments must be an object.');
        // The audit log names the target, but not free text such as a broadcast.
        const subject = [args.name, args.area, args.floor].filter((part) => typeof part === 'string').join(', ');
        return { subject, alters: !read_only, consent: 'exempt', run: () => this.#run(name, args) };
      },
    }));
    control.signal.addEventListener('abort', () => {
      const ended = new Refusal(409, 'no_live_turn', 'The conversation ended before Home Assistant answered.');
      for (const { reject } of this.#waiting.values()) reject(ended);
    });
  }

  get used(): boolean {
    return this.#calls > 0;
  }

  receive({ id, data, error }: AssistToolResult): void {
    this.#waiting.get(id)?.resolve({ ...textResult(data ?? null), isError: error });
    this.#waiting.delete(id);
  }

  async #run(name: string, args: object): Promise<ToolResult> {
    if (++this.#calls > MAX_CALLS) this.#control.abort(tooManySteps(MAX_CALLS));
    this.#control.signal.throwIfAborted();
    const id = randomUUID();
    const result = Promise.withResolvers<ToolResult>();
    this.#waiting.set(id, result);
    this.#send({ type: 'call', id, name, args });
    return result.promise;
  }
}
