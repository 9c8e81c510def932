// What the scripted model can do in one reply. Each step is a run of Responses API stream events.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

type StreamEvent = { type: string } & Record<string, unknown>;
/** The stream stalls until this settles. */
type Wait = () => Promise<unknown>;
export type Step = (StreamEvent | Wait)[];

export const newId = (kind: string) => `${kind}_${randomUUID().replaceAll('-', '')}`;
const opened = (item: object) => ({ type: 'response.output_item.added', item });
const closed = (item: object) => ({ type: 'response.output_item.done', item });

/** Assistant text. A list streams one delta per string, and may have `pause` or `hold` steps in between. */
export function say(text: string | (string | Step)[]): Step {
  const parts = typeof text === 'string' ? [text] : text;
  const message = { type: 'message', id: newId('msg'), role: 'assistant' };
  const whole = parts.filter((part) => typeof part === 'string').join('');
  return [
    opened({ ...message, content: [] }),
    ...parts.flatMap((part) =>
      typeof part === 'string' ? [{ type: 'response.output_text.delta', item_id: message.id, delta: part }] : part,
    ),
    closed({ ...message, content: [{ type: 'output_text', text: whole }] }),
  ];
}

/** A reasoning summary. */
export function think(text: string): Step {
  const reasoning = { type: 'reasoning', id: newId('rs') };
  const summary = (name: string, fields: object) => ({
    type: `response.reasoning_summary_${name}`,
    item_id: reasoning.id,
    summary_index: 0,
    ...fields,
  });
  return [
    opened({ ...reasoning, summary: [] }),
    summary('part.added', {}),
    summary('text.delta', { delta: text }),
    summary('text.done', { text }),
    closed({ ...reasoning, summary: [{ type: 'summary_text', text }] }),
  ];
}

/** Calls a tool with JSON arguments. An MCP tool's namespace is `mcp__SERVER`. */
export function call(name: string, args: object, namespace?: string): Step {
  return [closed({ type: 'function_call', call_id: newId('call'), namespace, name, arguments: JSON.stringify(args) })];
}

function callWithText(name: string, input: string): Step {
  return [closed({ type: 'custom_tool_call', call_id: newId('call'), name, input })];
}

/** Runs a shell command as a direct tool call. */
export const exec = (cmd: string, options: object = {}) => call('exec_command', { cmd, ...options });

/** Wraps hunks such as `*** Add File: a.txt\n+hello` into the text that `apply_patch` takes. */
export const patchText = (hunks: string) => ['*** Begin Patch', hunks, '*** End Patch', ''].join('\n');

/** Edits files as a direct tool call. */
export const patch = (hunks: string) => callWithText('apply_patch', patchText(hunks));

/** Code mode: JavaScript that calls `await tools.NAME(...)` and reports with `text(...)`. */
export const script = (source: string) => callWithText('exec', source);

/** Calls one tool from a code mode script, as the default model does, and reports its result. */
export const viaScript = (tool: string, input: unknown) =>
  script(`text(await tools.${tool}(${JSON.stringify(input)}))`);

export const pause = (ms: number): Step => [() => sleep(ms, undefined, { ref: false })];

/** Assistant text that arrives word by word. */
export const typed = (text: string): Step => say(text.split(/(?<= )/).flatMap((word) => [word, pause(20)]));

/** A step that stalls the reply until the test calls `release`. `reached` settles when the stream gets there. */
export function hold() {
  const reached = Promise.withResolvers<void>();
  const released = Promise.withResolvers<void>();
  const step: Step = [
    () => {
      reached.resolve();
      return released.promise;
    },
  ];
  return Object.assign(step, { reached: reached.promise, release: () => released.resolve() });
}

/** Ends the stream with a provider error, such as `context_length_exceeded`. */
export function fail(code: string, message: string): Step {
  return [{ type: 'response.failed', response: { id: newId('resp'), error: { code, message } } }];
}

/** The provider's opaque summary of a history. */
export const compaction = (): Step => [closed({ type: 'compaction', encrypted_content: newId('summary') })];

/** Everything that a reply sends, from its first event to its last. */
export function framed(steps: Step[], id = newId('resp')): Step {
  const usage = { input_tokens: 200, output_tokens: 50, total_tokens: 250 };
  return [
    { type: 'response.created', response: { id } },
    ...steps.flat(),
    { type: 'response.completed', response: { id, usage } },
  ];
}
