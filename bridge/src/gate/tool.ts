import * as z from 'zod';
import type { Ask } from '../contract/approvals.ts';
import type { ToolInfo } from '../contract/policy.ts';
import { Refusal } from '../contract/refusal.ts';
import type { TurnContext } from './turn-context.ts';

/** One thing that a call needs consent for. */
export interface Need {
  /** Any one of these grants gives it. */
  keys: string[];
  /** The grant that "allow for this chat" makes. Only low-risk needs have one. */
  offer?: string;
}

/** When a call may run unasked. The gate honours none of these in a flagged chat. */
export type Waiver = 'in_every_mode' | 'unless_ask_mode' | 'in_attended_auto';

/** Grants stand in for the person only when there are `needs` and all are met. */
export type ConsentRequest = Ask & { needs?: Need[]; waived?: Waiver | undefined };

export type ToolContent = { type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string };

export interface ToolResult {
  content: ToolContent[];
  isError?: boolean;
}

/** A call whose arguments are checked and whose targets are resolved, so that what is approved is what runs. */
export interface PreparedCall {
  /** For the audit log. The gate redacts and shortens it. */
  subject?: string;
  /**
   * What a person would be asked. Without it, a call that alters something still asks in a flagged chat.
   * `exempt` is for one that stays in the workspace, or whose consent is given elsewhere.
   */
  consent?: ConsentRequest | 'exempt';
  /** False when the call only looks. `read` mode refuses the others. */
  alters: boolean;
  /** The call may write in the workspace. */
  writes?: boolean;
  run(): Promise<ToolResult>;
}

export interface Tool extends ToolInfo {
  /** Further names by which a policy can address it, such as its MCP server's. */
  aliases?: string[];
  inputSchema: object;
  /** The type of its result's text, in TypeScript with `string` left out. The model reads it after the description. */
  gives?: string;
  /** True when its results come from beyond the home and the workspace. */
  outside?: boolean;
  /** Throws a `Refusal` to block the call; the model gets its message. */
  prepare(input: unknown, turn: TurnContext): Promise<PreparedCall> | PreparedCall;
}

export interface ToolProvider {
  /** The tools that work for this turn; without one, all that a policy may name. */
  tools(turn?: TurnContext): Tool[];
}

export const textResult = (value: unknown): ToolResult => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
});

interface Definition<Input extends z.ZodType> extends Omit<Tool, 'inputSchema' | 'prepare'> {
  input: Input;
  gives: string;
  /** Rewrites arguments that are still accepted, but no longer shown. */
  modernise?(given: Record<string, unknown>): unknown;
  prepare(input: z.infer<Input>, turn: TurnContext): Promise<PreparedCall> | PreparedCall;
}

export function jsonSchemaOf(input: z.ZodType): object {
  const { $schema, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return schema;
}

const Arguments = z.record(z.string(), z.unknown());

function malformed(input: z.ZodType, error: z.ZodError): Refusal {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input' });
  const names = Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`));
  return new Refusal(400, 'invalid_arguments', `${z.prettifyError(error)}\nIt takes {${names.join(', ')}}.`);
}

/** Makes a tool whose one schema both describes its input to the model and checks it. */
export function defineTool<Input extends z.ZodType>(definition: Definition<Input>): Tool {
  const { input, prepare, modernise, ...tool } = definition;
  let schema: object | undefined;
  return {
    ...tool,
    // Made on first use, to keep it out of the start.
    get inputSchema() {
      schema ??= jsonSchemaOf(input);
      return schema;
    },
    prepare(given, turn) {
      const named = modernise && Arguments.safeParse(given).data;
      const parsed = input.safeParse(named ? modernise(named) : (given ?? {}));
      if (!parsed.success) throw malformed(input, parsed.error);
      return prepare(parsed.data, turn);
    },
  };
}
