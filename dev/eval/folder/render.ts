// A model request as text. Only ids and transport metadata are left out.
import type { Body } from '../../service/model-request.ts';
import type { Json } from '../house.ts';

export interface Block {
  title: string;
  text: string;
  /** The model wrote it. */
  isOwn?: boolean;
}

const partOf = (part: Json): string => part.text ?? `[${part.type}: see the request's JSON file]`;
const textOf = (content: Json): string => (typeof content === 'string' ? content : content.map(partOf).join('\n'));

function toolsOf(tools: Json[] = [], prefix = ''): Block[] {
  return tools.flatMap(({ type, name = type, description, tools: inner, strict: _, ...rest }): Block[] => {
    if (type !== 'namespace') {
      const fields = Object.entries(rest).map(([field, value]) => `${field}: ${JSON.stringify(value)}`);
      return [{ title: `tool ${prefix}${name}`, text: [description, ...fields].join('\n') }];
    }
    const about = description ? [{ title: `tools of ${name}`, text: description }] : [];
    return [...about, ...toolsOf(inner, name === 'functions' ? '' : `${name}.`)];
  });
}

function itemOf(item: Json): Block[] {
  const { id: _id, internal_chat_message_metadata_passthrough: _metadata, ...rest } = item;
  if (item.type === 'additional_tools') return toolsOf(item.tools);
  if (item.type.endsWith('_call_output')) return [{ title: 'tool result', text: textOf(item.output) }];
  if (item.type.endsWith('_call'))
    return [{ title: `you called ${item.name}`, text: item.input ?? item.arguments, isOwn: true }];
  if (item.role === 'assistant') return [{ title: 'you said', text: textOf(item.content), isOwn: true }];
  if (item.role === 'developer') return item.content.map((part: Json) => ({ title: 'developer', text: partOf(part) }));
  return [
    item.role ? { title: item.role, text: textOf(item.content) } : { title: item.type, text: JSON.stringify(rest) },
  ];
}

export function blocksOf({ instructions, tools, text, input }: Body & Json): Block[] {
  return [
    ...(instructions ? [{ title: 'system', text: instructions }] : []),
    ...toolsOf(tools),
    ...(text?.format
      ? [{ title: 'your answer must be JSON of this schema', text: JSON.stringify(text.format.schema) }]
      : []),
    ...input.flatMap(itemOf),
  ];
}

export const asText = (blocks: Block[]) => blocks.map(({ title, text }) => `=== ${title} ===\n${text}\n`).join('\n');

const isSame = (a: Block, b?: Block) => a.title === b?.title && a.text === b.text;

/** Remembers what the reader has been shown. */
export class Reader {
  readonly #conversations = new Map<unknown, { number: string; blocks: Block[] }>();
  readonly #preambles = new Map<string, string>();

  /** What is new in this request. */
  news(number: string, body: Body): string {
    const blocks = blocksOf(body);
    const earlier = this.#conversations.get(body.prompt_cache_key);
    this.#conversations.set(body.prompt_cache_key, { number, blocks });
    const goesOn = earlier?.blocks.every((block, place) => isSame(block, blocks[place]));
    if (earlier && goesOn) {
      const added = blocks.slice(earlier.blocks.length).filter(({ isOwn }) => !isOwn);
      return `Request ${number}: all of request ${earlier.number}, your reply to it, and then:\n\n${asText(added)}`;
    }
    const start = earlier ? `the conversation of request ${earlier.number}, rewritten` : 'A NEW CONVERSATION';
    return `Request ${number}: ${start}.\n\n${asText(blocks.map((block) => this.#shortened(number, block)))}`;
  }

  #shortened(number: string, block: Block): Block {
    const first = this.#preambles.get(block.text);
    if (first) return { ...block, text: `[As in request ${first}: ${JSON.stringify(block.text.slice(0, 60))}…]` };
    if (block.text.length > 200 && !/^(user|tool result|you )/.test(block.title))
      this.#preambles.set(block.text, number);
    return block;
  }
}
