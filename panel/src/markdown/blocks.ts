import { getDefaults, Lexer, type Token, Tokenizer } from 'marked';
import { type Block, continuing, finishedPart } from './long-blocks.ts';

/** Knows no HTML, so a tag stays ordinary text and the Markdown around it still counts. */
class TextOnlyTokenizer extends Tokenizer {
  override html = () => undefined;
  override tag = () => undefined;
}

function lex(source: string): { tokens: Token[]; definesLinks: boolean } {
  try {
    const tokens = new Lexer({ ...getDefaults(), breaks: true, tokenizer: new TextOnlyTokenizer() }).lex(source);
    return { tokens: [...tokens], definesLinks: Object.keys(tokens.links).length > 0 };
  } catch {
    // Thousands of nested quotes overflow the stack.
    return { tokens: [{ type: 'code', raw: source, text: source }], definesLinks: false };
  }
}

/** Lexes a text that grows. Blocks that more text cannot change keep their identity and are never lexed again. */
export class BlockLexer {
  #settled: Token[] = [];
  #settledText = '';
  /** Set while the settled text ends within a long block. */
  #part: Block | undefined;

  lex(text: string): Block[] {
    const source = text.replace(/\r\n?/g, '\n');
    if (!source.startsWith(this.#settledText)) this.#reset();
    const tail = source.slice(this.#settledText.length);
    const { tokens, definesLinks } = lex(tail);
    // A link definition reaches blocks before and after it, so such a text is always lexed whole.
    if (definesLinks && this.#settledText) {
      this.#reset();
      return this.lex(source);
    }
    if (this.#part && tokens[0]) tokens[0] = continuing(this.#part, tokens[0]);
    const blocks = [...this.#settled, ...tokens];
    if (!definesLinks) this.#settle(tokens, tail);
    return blocks;
  }

  #settle(tokens: Token[], tail: string): void {
    // The last block can still join the one before it, as "2" does when it becomes "2. item".
    const open = tokens.findLastIndex((token) => token.type !== 'space') - 1;
    const count = tokens.findLastIndex((token, index) => index < open && token.type === 'space') + 1;
    const last = tokens.findLastIndex((token) => token.type !== 'space');
    const part = tokens[last] && finishedPart(tokens[last], (source) => lex(source).tokens);
    const settled = part ? [...tokens.slice(0, last), part] : tokens.slice(0, count);
    const text = settled.map((token) => token.raw).join('');
    if (!text || !tail.startsWith(text)) return;
    this.#part = part;
    this.#settled = this.#settled.concat(settled);
    this.#settledText += text;
  }

  #reset(): void {
    this.#settled = [];
    this.#part = undefined;
    this.#settledText = '';
  }
}
