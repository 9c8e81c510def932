import type { MarkedToken, Token, Tokens } from 'marked';

/** A paragraph or list that grows past this is drawn in parts, so that only its last part is lexed and laid out anew. */
const LONG = 4000;
/** Emphasis or a link that opens this near the end may yet be closed. */
const UNSETTLED = 1000;
/** Best first. Each leaves a letter at the start of the rest, which therefore stays a paragraph. */
const BREAKS = [/^.*\n(?=\p{L})/su, /^.*[.!?] (?=\p{L})/su, /^.* (?=\p{L})/su, /^.*[\p{L}\p{P}](?=\p{Lo})/su];

/** A block, or a later part of a long one. */
export type Block = Token & { continued?: boolean };

function paragraphHead({ raw, tokens }: Tokens.Paragraph): string {
  const outsideMarkup = tokens
    .map((token) => (token.type === 'text' || token.type === 'br' ? token.raw : '\0'.repeat(token.raw.length)))
    .join('')
    .slice(0, -UNSETTLED);
  const lengths = BREAKS.map((pattern) => pattern.exec(outsideMarkup)?.[0].length ?? 0);
  return raw.slice(0, lengths.find((length) => length > UNSETTLED) ?? 0);
}

/** The start of a long block that more text cannot change, or nothing. */
export function finishedPart(block: Token, lex: (source: string) => Token[]): Block | undefined {
  const token = block as MarkedToken;
  if (token.raw.length < LONG) return undefined;
  if (token.type === 'list' && token.items.length > 2) {
    const items = token.items.slice(0, -2);
    return { ...token, items, raw: items.map(({ raw }) => raw).join('') };
  }
  const raw = token.type === 'paragraph' && paragraphHead(token);
  const [head] = raw ? lex(raw) : [];
  return raw && head ? { ...token, ...head, raw } : undefined;
}

/** `next` as the rest of `part`: with no gap before it, and numbered on. */
export function continuing(part: Token, next: Token): Block {
  if (part.type !== 'list' || next.type !== 'list') return { ...next, continued: true };
  return { ...next, continued: true, start: part.ordered ? part.start + part.items.length : '' };
}
